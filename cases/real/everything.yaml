format: 1
command: mcp-server-everything stdio
# It fetches a URL.
writes: [gzip-file-as-resource]
