"""The pages of the desk. Importing a module here registers its pages."""
