import gc

import ipywidgets


def open_widgets():
    """The ids of the widgets that are open; ipywidgets 7 and 8 keep their lists differently."""
    gc.collect()
    widgets = (o for o in gc.get_objects() if issubclass(type(o), ipywidgets.Widget))
    return {widget.model_id for widget in widgets if widget.comm}
