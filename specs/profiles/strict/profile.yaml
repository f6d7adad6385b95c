format: 1
about: Conventions that any tool server can adopt
