// What a viewer needs of JupyterLab and Notebook 7 beyond a widget's model. Other hosts skip this.

const WIDGET_VIEW = "application/vnd.jupyter.widget-view+json";
const WIDGET_STATE = "application/vnd.jupyter.widget-state+json";
const SAVES_PICTURES = Symbol.for("regwidgets.savesPictures");

/** `output` without its widget, if it is a viewer's and the notebook does not store the widget. */
function asPicture(output, storedWidgets) {
  const { [WIDGET_VIEW]: view, ...data } = output.data ?? {};
  if (!view || !output.metadata?.regwidgets || view.model_id in storedWidgets) return output;
  return { ...output, data };
}

/**
 * In a trusted notebook JupyterLab prefers an output's widget to its picture, even when the kernel
 * has gone and all it can say is "model not found". So the file gets the picture alone.
 */
function savePictures(notebook) {
  if (notebook[SAVES_PICTURES]) return;
  notebook[SAVES_PICTURES] = true;
  const toJSON = notebook.toJSON.bind(notebook);
  notebook.toJSON = () => {
    const saved = toJSON();
    const stored = saved.metadata?.widgets?.[WIDGET_STATE]?.state ?? {};
    const cells = saved.cells.map((cell) =>
      cell.outputs ? { ...cell, outputs: cell.outputs.map((o) => asPicture(o, stored)) } : cell,
    );
    return { ...saved, cells };
  };
}

/** Gives saved pictures their widgets back if the kernel still has those, as after a reload. */
function reviveWidgets(notebook, manager) {
  const wasDirty = notebook.dirty;
  for (const { outputs } of notebook.cells) {
    for (let i = 0; i < (outputs?.length ?? 0); i++) {
      const { data, metadata } = outputs.get(i);
      const view = metadata.regwidgets?.view;
      if (view && !data[WIDGET_VIEW] && manager.has_model(view.model_id))
        outputs.get(i).setData({ data: { ...data, [WIDGET_VIEW]: { ...view } } });
    }
  }
  notebook.dirty = wasDirty;
}

/** Call this for each viewer that the page hears of. outputs.py marks the outputs. */
export function joinNotebook(manager) {
  const notebook = manager?.context?.model;
  if (!notebook?.cells?.[Symbol.iterator] || !manager.has_model) return;
  savePictures(notebook);
  reviveWidgets(notebook, manager);
}

/**
 * JupyterLab 4.4 to 4.6 send a widget's messages to a subshell, a thread that Interrupt cannot
 * reach. This sends those of one widget to the kernel's main shell.
 */
export async function leaveSubshell(manager, modelId) {
  if (!manager?.kernel) return;
  const comm = (await manager.get_model(modelId)).comm?.jsServicesComm;
  if (!comm?.commsOverSubshells) return;
  await comm.subshellStarted; // or the subshell, once it is made, would be used after all
  comm.commsOverSubshells = "disabled";
}
