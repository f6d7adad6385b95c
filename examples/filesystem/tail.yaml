format: 1
id: files.tail-gives-last-lines
title: tail gives the last lines of a file
draw:
  lines: {schema: {type: array, minItems: 1, maxItems: 5, items: {type: string, pattern: "^[a-z]{1,8}$"}}}
setup:
  - {call: write_file, args: {path: tail.txt, content: "=lines.join('\\n') + '\\n'"}}
steps:
  - call: read_text_file
    args: {path: tail.txt, tail: 1}
    expect: ["res.text.trim() == lines[size(lines) - 1]"]
