// How large a viewer's text and figure are, in the room that the page has for them.

export const FULL_WIDTH = 900; // of a figure, in its own pixels
const NARROWEST_ROW = 560; // in a narrower figure the panels stack
const FULL_HEIGHT = 450; // with this much room, a figure is as tall as it likes
const LOW_HEIGHT = 280; // two panels above one another need this much, even on a projector
const LOWEST = 240; // as in server.py
const PROJECTOR_ZOOM = 1.5;
const LEGIBLE_ZOOM = 1.3; // sooner than be enlarged by less, a figure is made lower

// Sizes go in steps, so that a scroll bar's coming and going seldom asks for a new figure.
export const inSteps = (pixels) => 10 * Math.floor(pixels / 10);

/** The part of JupyterLab that `node` scrolls in, if any. */
export const paneOf = (node) => node.closest(".jp-NotebookPanel-notebook, .jp-LinkedOutputView");

/** How much of the page can be seen at once. */
export function visibleHeight(pane) {
  if (pane) return Math.min(pane.clientHeight, innerHeight);
  // Colab and VS Code fit an iframe to what is in it, so its height says nothing of the screen.
  if (window !== window.top) return Infinity;
  // On a phone, innerHeight changes whenever the address bar slides away.
  return document.compatMode === "CSS1Compat" ? document.documentElement.clientHeight : innerHeight;
}

/** In full screen this is the same in both modes, so the projector's takes no room from the figure. */
export function textZoom(room, { isFull, projector }) {
  return isFull || projector ? Math.max(1, Math.min(PROJECTOR_ZOOM, room / NARROWEST_ROW)) : 1;
}

/** The figure for `room` by `headroom` pixels of the page, and the `zoom` to show it at. */
export function fitFigure(room, headroom, { isFull, projector }) {
  const usual = isFull ? room / FULL_WIDTH : 1;
  const wished = projector ? PROJECTOR_ZOOM * Math.max(1, usual) : usual;
  const fitting = Math.max(headroom / LOW_HEIGHT, Math.min(LEGIBLE_ZOOM, headroom / LOWEST));
  const zoom = Math.max(1, Math.min(wished, room / NARROWEST_ROW, fitting));
  const width = Math.max(200, Math.min(FULL_WIDTH, inSteps(Math.round(room / zoom))));
  const stacked = width < NARROWEST_ROW;
  const height = Math.max(LOWEST, inSteps(Math.round(headroom / zoom)));
  return { zoom, width, stacked, height: stacked || height >= FULL_HEIGHT ? null : height };
}
