// Native inputs for the controls that controls.py describes.
import { element, setAttribute, setText } from "./dom.js";
import { nearestStop } from "./session.js";

const MAX_UPLOAD_BYTES = 9e6; // a Jupyter server closes the connection on a message of 10 MiB

const row = (spec, ...parts) => element("label", { class: `rw-control rw-${spec.kind}` }, ...parts);
const caption = () => element("span", { class: "rw-label" });

// Each maker returns the control's node and `show(value, text)`. `self.spec` is always current.
const MAKERS = {
  slider(self, session) {
    const { name } = self.spec;
    const input = element("input", { type: "range", name, min: 0, step: 1 });
    const output = element("span", { class: "rw-value", "aria-hidden": true });
    const stop = () => self.spec.stops[input.valueAsNumber];
    input.addEventListener("input", () => session.move(name, stop()));
    // A drag that ends where it began fires no change event.
    for (const type of ["change", "pointerup", "pointercancel", "blur"]) {
      input.addEventListener(type, () => {
        if (session.edit?.name === name) session.move(name, session.edit.value, true);
      });
    }
    const show = (value, text) => {
      const { stops, texts } = self.spec;
      const index = nearestStop(self.spec, value);
      setAttribute(input, "max", stops.length - 1);
      if (input.valueAsNumber !== index) input.value = index;
      setText(output, stops[index] === value ? texts[index] : text);
      setAttribute(input, "aria-valuetext", output.textContent);
    };
    return { node: row(self.spec, caption(), input, output), input, show };
  },

  menu(self, session) {
    const input = element("select", { name: self.spec.name });
    input.addEventListener("change", () => session.move(input.name, input.value, true));
    let listed = null;
    const show = (value) => {
      const { stops, texts } = self.spec;
      if (listed !== JSON.stringify([stops, texts])) {
        listed = JSON.stringify([stops, texts]);
        input.replaceChildren(
          ...stops.map((stop, i) => element("option", { value: stop }, texts[i])),
        );
      }
      if (input.value !== value) input.value = value;
    };
    return { node: row(self.spec, caption(), input), input, show };
  },

  switch(self, session) {
    const input = element("input", { type: "checkbox", name: self.spec.name });
    input.addEventListener("change", () => session.move(input.name, input.checked, true));
    return { node: row(self.spec, input, caption()), input, show: (on) => (input.checked = on) };
  },

  entry(self, session) {
    const input = element("input", { type: "text", name: self.spec.name });
    const enter = () => session.move(input.name, input.value, true);
    input.addEventListener("change", enter);
    input.addEventListener("keydown", ({ key }) => key === "Enter" && enter()); // JupyterLab eats it
    let shown = null;
    const show = (text) => {
      if (text !== shown) input.value = shown = text; // or a repaint would undo the typing
    };
    return { node: row(self.spec, caption(), input), input, show };
  },

  button(self, session) {
    const input = element("button", { type: "button", name: self.spec.name }, caption());
    input.addEventListener("click", () => session.act(input.name));
    return { node: input, input, show() {} };
  },

  upload(self, session) {
    const input = element("input", {
      type: "file",
      name: self.spec.name,
      accept: self.spec.accept,
    });
    input.addEventListener("change", async () => {
      const [file] = input.files;
      if (file?.size > MAX_UPLOAD_BYTES) {
        const [size, limit] = [file.size, MAX_UPLOAD_BYTES].map((bytes) => Math.ceil(bytes / 1e6));
        session.error = `${file.name} is ${size} MB, and the browser can send ${limit} MB. Pass its path in Python.`;
        session.changed();
      } else if (file) {
        session.act(input.name, null, await file.arrayBuffer());
      }
      input.value = "";
    });
    return { node: row(self.spec, caption(), input), input, show() {} };
  },
};

export class Controls {
  made = new Map();
  main = element("div", { class: "rw-controls" });
  more = element("div", { class: "rw-controls rw-more" });

  constructor(session) {
    this.session = session;
  }

  get mainSlider() {
    const specs = [...this.session.controls.values()];
    return specs.find(
      (spec) => spec.kind === "slider" && spec.place === "main" && !spec.needsKernel,
    );
  }

  make(spec) {
    const { session } = this;
    const self = { spec };
    Object.assign(self, MAKERS[spec.kind](self, session));
    const arm = () => self.spec.needsKernel || session.arm(spec.name);
    self.node.addEventListener("pointerenter", arm);
    self.input.addEventListener("focus", arm);
    const disarm = () => session.armed === spec.name && session.arm(null);
    self.node.addEventListener("pointerleave", () => self.input.matches(":focus") || disarm());
    self.input.addEventListener("blur", disarm);
    return self;
  }

  /** Inputs are kept from one list of controls to the next, so a drag and the focus survive. */
  arrange() {
    const specs = [...this.session.controls.values()];
    const id = (spec) => `${spec.kind} ${spec.name}`;
    this.made = new Map(
      specs.map((spec) => [
        id(spec),
        Object.assign(this.made.get(id(spec)) ?? this.make(spec), { spec }),
      ]),
    );
    for (const { node, input, spec } of this.made.values()) {
      setText(node.querySelector(".rw-label"), spec.label);
      input.disabled = Boolean(spec.needsKernel);
      node.title = spec.needsKernel ? "Needs a running kernel" : "";
    }
    for (const place of ["main", "more"]) {
      const nodes = [...this.made.values()]
        .filter((c) => c.spec.place === place)
        .map((c) => c.node);
      const box = this[place];
      for (const child of [...box.children]) if (!nodes.includes(child)) child.remove();
      nodes.forEach(
        (node, i) => box.children[i] === node || box.insertBefore(node, box.children[i] ?? null),
      );
    }
  }

  show() {
    const { controls, edit, status } = this.session;
    if (controls !== this.arranged) this.arrange();
    this.arranged = controls;
    const pending = new Map(this.session.flyingOf("set").map(({ set }) => [set.name, set.value]));
    if (edit) pending.set(edit.name, edit.value);
    for (const { spec, show } of this.made.values()) {
      const value = pending.has(spec.name) ? pending.get(spec.name) : status.values[spec.name];
      if (value !== undefined) show(value, status.texts[spec.name] ?? "");
    }
  }
}
