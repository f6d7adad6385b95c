format: 1
about: Who may see and call what, on any server
