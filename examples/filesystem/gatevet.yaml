format: 1
command: [mcp-server-filesystem, files]
profiles: [strict]
examples:
  read_text_file: {path: notes.txt}
  edit_file: {path: notes.txt, edits: [{oldText: The end., newText: Edited. The end.}]}
