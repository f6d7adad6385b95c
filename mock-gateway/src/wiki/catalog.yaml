# Every tool's definition. Bounds and choices are in prose only, as in the server that this one follows.
tools:
  - name: man
    category: Help
    gate: always
    summary: Read the manual of this server.
    description: Use it first. With no argument it returns the catalog of tools, and with a name that tool's page.
    parameters:
      tool: {about: "Name of a tool or reference page from the catalog, such as get_document."}
  - name: query_documents
    category: &navigation Search & Navigation
    summary: Search pages by their words.
    description: Use it to find a page whose reference you do not know. Returns a title, reference and snippet per hit.
    parameters:
      query: {about: Words that must all be in the title or content. Leave it out to browse.}
      wiki: {about: "Id of the wiki to search, or all for every wiki."}
      space: {about: "Search only this space and those below it, such as Handbook."}
      author: {about: "Only pages last saved by this user, such as XWiki.Admin."}
      locale: &locale {about: "Language of a translation, such as fr or pt_BR. Leave it out for the original."}
      modifiedWithin: {about: "Only pages saved in the last day, week, month or year."}
      modifiedRange: {about: "Only pages saved in this range, such as [2026-01-01T00:00:00Z TO NOW]."}
      sort: {about: "Order of the hits: relevance (the default), newest, oldest or title."}
      limit: &limit {type: integer, about: How many results to return. The footer tells how to get the rest.}
      offset: &offset {type: integer, about: "How many results to skip, as the previous footer gives it."}
      includeHidden: &showHidden {type: boolean, about: Whether to include hidden technical pages too.}
  - name: get_document
    category: *navigation
    summary: Read one page.
    description: Use it before any change, to learn the version. Returns a header, and the text with line numbers.
    parameters:
      reference: &reference {required: true, about: "The page, as Space.Page or wiki:Space.Page."}
      locale: *locale
      offset: {type: integer, about: "First line to return, counted from one."}
      limit: {type: integer, about: How many lines to return from there.}
      outline: {type: boolean, about: "Return only the headings, with their line numbers."}
      rendered: {type: boolean, about: Return the page as a reader sees it instead of its source.}
      format: {about: "Form of rendered output: plain (the default) or html."}
      section: {about: Return only the part under the heading with this text.}
      detail: {about: "For rendered html: stripped (the default), or full to keep attributes."}
  - name: get_tree
    category: *navigation
    summary: Browse the hierarchy of spaces and pages.
    description: Use it to see what a wiki holds. Returns an indented tree below a space, or from the top.
    parameters:
      root: {about: "The space to start from, such as Handbook."}
      wiki: &wiki {about: "Id of another wiki to work in, as list_wikis gives it."}
      depth: {type: integer, about: How many levels of the tree to show.}
      limit: *limit
      offset: *offset
      showHidden: *showHidden
  - name: get_history
    category: *navigation
    summary: Read the earlier versions of a page.
    description: Use it to learn who changed what. Returns the list of versions, one old version, or a unified diff.
    parameters:
      reference: *reference
      wiki: *wiki
      locale: *locale
      version: {about: "Return the page as it was in this version, such as 1.1."}
      from: {about: Return a diff that starts from this version.}
      to: {about: The version at which the diff ends. By default the current one.}
      limit: *limit
      offset: *offset
  - name: get_links
    category: *navigation
    summary: List the links to and from a page.
    description: Use it before moving or deleting a page. Returns the references of the linked pages.
    parameters:
      reference: *reference
      wiki: *wiki
      direction: {about: "Which links to list: in (the default), out or both."}
      locale: *locale
      limit: *limit
      offset: *offset
      showHidden: *showHidden
  - name: get_attachment
    category: *navigation
    summary: Read a file attached to a page.
    description: Use a name from get_document. Returns text, an image, or for anything else a download address.
    parameters:
      reference: *reference
      filename: &filename {required: true, about: "Name of the attached file, such as checklist.txt."}
      offset: {type: integer, about: How many characters of a long text to skip.}
      metadata: {type: boolean, about: "Return only the size, type and address of the file."}
  - name: list_wikis
    category: *navigation
    gate: reach
    summary: List the wikis of this farm.
    description: Use it before working in another wiki. Returns the id and display name of each that you may view.
  - name: query_objects
    category: &data Structured Data
    summary: Search structured objects by their fields.
    description: Use it with a class from get_schema, or with one page. Returns each object's number and values.
    parameters:
      class: {about: Reference of the class to search. It is needed unless document is given.}
      filters: {type: strings, about: "Conditions of the form field op value, where op is =, !=, >, < or contains."}
      select: {type: strings, about: The fields to return. By default all of them.}
      document: {about: Return only the objects on this page.}
      sort: {about: "A field and then asc or desc, such as power desc."}
      limit: *limit
      offset: *offset
      wiki: *wiki
  - name: get_schema
    category: *data
    summary: Describe the classes of structured objects.
    description: Use it before reading or writing objects. Returns the classes in use, or the fields of one class.
    parameters:
      class: {about: Reference of the class whose fields are wanted.}
      wiki: *wiki
  - name: write_object
    category: *data
    writes: true
    summary: Create or update an object on a page.
    description: Use field names from get_schema. Fields that are not given keep their values. Returns the new version.
    parameters:
      reference: *reference
      class: &class {required: true, about: "Reference of the object's class, such as XWiki.TagClass."}
      fields: {type: map, required: true, about: "The values to set, as text, by field name."}
      object: {type: integer, about: Number of the object to update. Leave it out to create one.}
      title: &title {about: A new title to show above the page.}
      base_version: &base {about: "The version that you last read, such as 1.2. Leave it out for a new page."}
      comment: &comment {about: A summary of the change for the page's history.}
      major: &major {type: boolean, about: Whether to save a major version instead of a minor one.}
      hidden: &hidden {type: boolean, about: Whether to keep the page out of searches and trees.}
  - name: delete_object
    category: *data
    writes: true
    summary: Remove one object from a page.
    description: Use a number from query_objects. The other objects keep their numbers. Returns the new version.
    parameters:
      reference: *reference
      class: *class
      object: {type: integer, required: true, about: Number of the object to remove.}
      base_version: &baseRequired {required: true, about: "The version that you last read, such as 1.2."}
      comment: *comment
  - name: write_schema
    category: *data
    writes: true
    summary: Add, change or remove a field of a class.
    description: Use it on the page that defines the class, one field at a time. Returns the new version.
    parameters:
      reference: *reference
      operation: {required: true, about: "What to do: add_field, modify_field or remove_field."}
      field: {required: true, about: "Name of the field, of letters, digits and underscores."}
      type: {about: "For add_field: String, TextArea, Number, Boolean, Date, StaticList and the like."}
      pretty_name: {about: The label that forms show for the field.}
      attributes: {type: map, about: "Further settings of the field, as text, by name."}
      base_version: *base
      comment: *comment
      major: *major
      hidden: *hidden
  - name: write_document
    category: &authoring Authoring
    writes: true
    summary: Create a page, or replace all of its text.
    description: Use edit_document for a small change. An existing page needs base_version. Returns the new version.
    parameters:
      reference: *reference
      content: {type: verbatim, required: true, about: "The whole text of the page, in XWiki syntax."}
      title: *title
      locale: *locale
      base_version: *base
      comment: *comment
      major: *major
      hidden: *hidden
  - name: edit_document
    category: *authoring
    writes: true
    summary: Replace pieces of a page's text.
    description: Use it for small changes. The edits apply in order, all or none. Returns the new version.
    parameters:
      reference: *reference
      edits: {type: edits, about: The replacements to make. One with an empty old_string creates the page.}
      title: *title
      locale: *locale
      base_version: *base
      comment: *comment
      major: *major
  - name: delete_document
    category: *authoring
    writes: true
    summary: Move a page to the recycle bin.
    description: Use get_links first, to see what will break. Its translations go with it. Returns a confirmation.
    parameters:
      reference: *reference
      base_version: *baseRequired
  - name: write_attachment
    category: *authoring
    writes: true
    summary: Attach a file to a page, or replace one.
    description: Use content for text and content_base64 for anything else, never both. Returns the new version.
    parameters:
      reference: *reference
      filename: *filename
      content: {type: verbatim, about: "The text of the file, which is stored as UTF-8."}
      content_base64: {about: "The bytes of the file, in base64."}
      base_version: *base
      comment: *comment
  - name: delete_attachment
    category: *authoring
    writes: true
    summary: Remove a file from a page.
    description: Use a name from get_document. Earlier versions of the page keep the file. Returns the new version.
    parameters:
      reference: *reference
      filename: *filename
      base_version: *baseRequired
      comment: *comment
  - name: search_collections
    category: &semantic Semantic Search
    gate: index_module
    summary: Search the indexed collections.
    description: Use it to find passages that answer a question. Returns each with the reference of its page.
    parameters:
      query: {required: true, about: The question or the words to look for.}
      collections: {type: strings, about: Ids from list_collections. By default all that you may query.}
      locale: *locale
      limitKeywordResults: {type: integer, about: How many passages with the very words to return.}
      limitSemanticResults: {type: integer, about: How many passages with similar words to return.}
  - name: list_collections
    category: *semantic
    gate: index_module
    summary: List the indexed collections.
    description: Use it before search_collections. Returns the id of each collection that you may query, one per line.

count:
  name: count
  category: General
  summary: Count the words of a page.
  description: Use it to judge a page's length before reading it. Returns the number of words.
  parameters: {reference: *reference}
stamp:
  name: stamp
  category: General
  summary: Mark a page as reviewed.
  description: Use it after checking a page. It adds a line with your name, and returns the new version.
  parameters: {reference: *reference}
dispatch:
  name: dispatch
  category: General
  summary: Run another tool of this server by name.
  description: Use it from clients that can register only one tool. Returns whatever that tool returns.
  parameters:
    tool: {required: true, about: "Name of the tool to run, as man lists it."}
    arguments: {type: object, about: The arguments to hand to that tool.}
