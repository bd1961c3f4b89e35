"""The pages of the desk. Importing a module here registers its pages."""

from orders.admin import agreements, model_calls, orders  # noqa: F401
