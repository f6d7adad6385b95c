format: 1
about: The tool policies of XWiki's MCP server
includes: [policy]
reads: [man, query_documents, get_document, get_tree, get_history, get_links, get_attachment, list_wikis,
  query_objects, get_schema, search_collections, list_collections]
writes: [write_document, edit_document, delete_document, write_attachment, delete_attachment, write_object,
  delete_object, write_schema]
tools:
  man: {about: "The catalog of tools, or one tool's page.", arguments: [tool]}
  query_documents: {about: Searches pages., arguments: [query]}
  get_document: {about: Reads a page and its version., arguments: [reference]}
  get_tree: {about: Shows spaces and pages., arguments: [root, wiki, depth]}
  get_history: {about: Lists a page's versions., arguments: [reference]}
  get_links: {about: Lists a page's links., arguments: [reference]}
  get_attachment: {about: Reads an attached file., arguments: [reference, filename]}
  query_objects: {about: Searches structured objects., arguments: [document]}
  get_schema: {about: Describes classes of objects., arguments: []}
