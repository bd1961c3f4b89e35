"""From bytes to order drafts: one module for each format. Nothing here touches the database."""

from orders.intake.files import find_files, read_bytes, read_path
from orders.intake.form.render import render_form
from orders.intake.options import IntakeOptions, add_intake_arguments, intake_options

__all__ = [
    "IntakeOptions",
    "add_intake_arguments",
    "find_files",
    "intake_options",
    "read_bytes",
    "read_path",
    "render_form",
]
