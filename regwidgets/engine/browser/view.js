// One viewer on the page: its parts, its size and theme, and what it shows at each moment.
import { Controls } from "./controls.js";
import { element, setAttribute, setText } from "./dom.js";
import { Gestures, KEY_HELP } from "./gestures.js";
import { Painter } from "./painter.js";
import { Session } from "./session.js";
import { Toolbar } from "./toolbar.js";

const FULL_WIDTH = 900;
const STACK_BELOW = 700;
const NARROWEST_ROW = 560;
const PROJECTOR_ZOOM = 1.5;
const BUSY_MS = 400;
const SILENT_MS = 4000;

function isDark(node) {
  const { jpThemeLight } = document.body.dataset;
  if (jpThemeLight) return jpThemeLight === "false";
  for (let host = node; host; host = host.parentElement ?? host.getRootNode().host) {
    const [red, green, blue, alpha = 1] =
      getComputedStyle(host).backgroundColor.match(/[\d.]+/g) ?? [];
    if (alpha > 0.5 && blue) return 0.3 * red + 0.59 * green + 0.11 * blue < 128;
  }
  return document.documentElement.getAttribute("theme") === "dark"; // Colab's output frame
}

export class View {
  canvas = element("canvas", {
    role: "img",
    width: FULL_WIDTH,
    height: 0,
    "data-lm-suppress-shortcuts": true,
  });
  readout = element("div", { class: "rw-readout" });
  note = element("div", { class: "rw-note" });
  alert = element("div", { class: "rw-alert", role: "alert" });
  badge = element("div", { class: "rw-badge", role: "status" });
  root = element("div", { class: "rw-viewer", role: "group" });
  painted = {};
  room = 0;
  enlarged = 1;
  waitingSince = null;
  request = 0;
  wasEarly = false;

  /** `link` has `send(message, buffers)` and `poster()`, and is `offline` if it has no kernel. */
  constructor(host, link) {
    this.host = host;
    this.session = new Session(link, () => {
      this.request ||= requestAnimationFrame(() => {
        this.request = 0;
        this.wasEarly = false;
        this.show();
      });
      queueMicrotask(() => this.showEarly());
    });
    this.controls = new Controls(this.session);
    this.toolbar = new Toolbar(this.root, this.session, this.controls);
    this.gestures = new Gestures(this.canvas, this.session);
    this.painter = new Painter(this.canvas, this.session.cache.assets);
    this.picture = element(
      "div",
      { class: "rw-picture" },
      this.canvas,
      this.gestures.crosshair,
      this.badge,
      this.alert,
    );
    const top = element("div", { class: "rw-top" }, this.controls.main, this.toolbar.node);
    this.root.append(top, this.controls.more, this.picture, this.readout, this.note);
    this.frame = element("div", { class: "rw-frame" }, this.root);
    host.append(this.frame);

    const remeasure = () => this.session.later("measure", this.room ? 60 : 0, () => this.measure());
    const resizes = new ResizeObserver(remeasure);
    [this.frame, this.root].forEach((node) => resizes.observe(node));
    const themes = new MutationObserver(remeasure);
    for (const node of [document.body, document.documentElement])
      themes.observe(node, { attributes: true });
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    scheme.addEventListener("change", remeasure);
    addEventListener("resize", remeasure);
    for (const type of ["focus", "blur"]) this.canvas.addEventListener(type, this.session.changed);
    this.close = () => {
      [resizes, themes].forEach((observer) => observer.disconnect());
      scheme.removeEventListener("change", remeasure);
      removeEventListener("resize", remeasure);
      cancelAnimationFrame(this.request);
      this.session.close();
      this.frame.remove();
    };
  }

  /** Screen pixels to each of the page's. */
  get density() {
    return devicePixelRatio * this.enlarged;
  }

  measure() {
    const { root, session } = this;
    this.isFull = root.matches(":fullscreen");
    const room = this.isFull ? root.clientWidth - 48 : this.frame.clientWidth;
    if (room <= 0) return; // in a hidden tab; it is measured when it shows
    const dark = isDark(this.host);
    const isWide = room >= STACK_BELOW;
    const asked = session.status.projector && isWide ? PROJECTOR_ZOOM : 1;
    this.projector = session.status.projector;
    // Widths go in steps, so that a scroll bar's coming and going seldom asks for a new figure.
    const width = Math.max(200, Math.min(FULL_WIDTH, 10 * Math.floor(room / asked / 10)));
    this.room = room;
    this.zoom = this.isFull ? room / width : asked;
    const textZoom =
      this.isFull && isWide ? Math.max(asked, Math.min(this.zoom, PROJECTOR_ZOOM)) : asked;
    root.style.setProperty("--rw-zoom", textZoom);
    root.style.width = this.isFull ? "" : `${width * asked}px`;
    root.classList.toggle("rw-dark", dark);
    root.classList.toggle("rw-narrow", width < STACK_BELOW);
    this.readout.style.minHeight = "";
    // A slide show enlarges the whole page to fit the screen.
    const enlarged = this.frame.getBoundingClientRect().width / this.frame.offsetWidth;
    this.enlarged = this.isFull ? 1 : Math.max(1, Math.round(100 * enlarged) / 100);
    const ratio = this.zoom * this.density > 1.25 ? 2 : 1;
    session.setLook({ width, stacked: !isWide || width < NARROWEST_ROW, dark, ratio });
    session.changed();
  }

  /** Keys and replies come between two frames of the screen: use the wait, once, to get ready. */
  showEarly() {
    const { session } = this;
    // In a drag there is no wait to use: painting now would hold up the next move.
    const isDragging = session.edit && !session.edit.final;
    const frame = !this.wasEarly && !isDragging && session.look && session.exact();
    if (!frame || frame === this.painted.frame) return;
    this.wasEarly = true;
    this.show();
    this.painter.flush();
    this.root.getBoundingClientRect(); // lays the page out
  }

  show() {
    const { root, session } = this;
    if (session.status.projector !== this.projector || !this.room) this.measure();
    this.controls.show();
    this.toolbar.show();
    const exact = session.exact();
    const frame = exact || session.nearest();
    const isNew = frame && frame !== this.painted.frame;
    if (this.room && frame && !frame.error && session.cache.canPaint(frame)) this.paint(frame);
    if (frame) this.failure = frame.error;

    if (exact) this.waitingSince = null;
    else if (this.waitingSince === null || (isNew && session.edit))
      this.waitingSince = performance.now();
    const isBusy = !exact && performance.now() - this.waitingSince >= BUSY_MS;
    const isSilent = session.silenceMs >= SILENT_MS;
    if (!exact || session.flying.size) session.later("show", BUSY_MS / 2, session.changed);
    if (!this.room || session.silenceMs > 2 * SILENT_MS) clearTimeout(session.timers.show);
    const silence = "Waiting for the kernel. If it has stopped or restarted, run this cell again.";
    setText(this.badge, isSilent ? silence : isBusy ? "Working…" : "");
    setText(this.alert, session.error ?? this.failure ?? "");
    root.classList.toggle("rw-stale", isBusy || Boolean(this.failure));
    setAttribute(root, "aria-label", session.status.title);
    setAttribute(root, "aria-busy", !exact);
    setAttribute(root, "data-settled", Boolean(exact) && session.isAtRest);
    this.showNote();
  }

  paint(frame) {
    const size = this.session.cache.assets.get(frame.backdrop).size;
    let zoom = Math.min(this.zoom, this.room / size[0]);
    if (this.isFull && !this.session.look.stacked) {
      const others = [...this.root.children].filter((child) => child !== this.picture);
      const spare =
        this.root.clientHeight - 56 - others.reduce((sum, c) => sum + c.offsetHeight, 0);
      zoom = Math.min(zoom, Math.max(spare, 200) / size[1]);
    }
    const scale = zoom * this.density;
    if (frame === this.painted.frame && scale === this.painted.scale) return;
    this.painted = { frame, scale };
    this.painter.paint(frame, scale);
    this.picture.style.width = `${this.canvas.width / this.density}px`;
    Object.assign(this.gestures, { frame, size });
    this.showReadout(frame.readout);
  }

  showReadout(lines) {
    const span = ([text, color]) =>
      color ? element("b", { style: `color:${color}` }, text) : text;
    this.readout.replaceChildren(...lines.map((line) => element("div", {}, ...line.map(span))));
    const words = lines.map((line) => line.map(([text]) => text).join(""));
    setAttribute(this.canvas, "aria-label", [this.session.status.title, ...words].join(". "));
    // It may grow but not shrink, or the page below would jump during a drag.
    this.session.later(
      "height",
      0,
      () => (this.readout.style.minHeight = `${this.readout.offsetHeight}px`),
    );
  }

  showNote() {
    const gestures = this.gestures.all;
    if (gestures.length) setAttribute(this.canvas, "tabindex", 0);
    else this.canvas.removeAttribute("tabindex");
    const byKeyboard = this.canvas.matches(":focus-visible");
    const hints = byKeyboard ? [KEY_HELP] : [...new Set(gestures.map((gesture) => gesture.hint))];
    setText(
      this.note,
      [hints.join(" ").trim(), this.session.status.note].filter(Boolean).join(" · "),
    );
  }
}
