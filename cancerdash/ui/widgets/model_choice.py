from cancerdash.ui.widgets.models import chosen_model  # noqa: F401
