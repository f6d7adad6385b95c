# The farm that `gatevet mock wiki` serves. `--config` and `configure` are merge patches on this.
oidc: true
recycleBin: true
users:
  Admin: {password: throwaway-password-7c41d9, token: throwaway-token-e3b07a55, groups: [admins, engineers]}
  Editor: {password: throwaway-password-18aa60, token: throwaway-token-49d2c6f1, groups: [engineers]}
  Indexer: {password: throwaway-password-b95e27, token: throwaway-token-0f8e13bc, groups: []}
wikis:
  xwiki:
    displayName: Home
    allowGuest: true
    enabledTools: [query_documents, get_document, get_tree, get_history, get_links, get_attachment, query_objects,
      get_schema, write_object, delete_object, write_schema, write_document, edit_document, delete_document,
      write_attachment, delete_attachment, search_collections, list_collections, run_tool]
    spaceFilterMode: blacklist
    spaceFilterSpaces: [Drafts]
    contributed:
      - {name: run_tool, category: Automation, does: dispatch}
    rights:
      Sandbox: {edit: [guests, users]}
      Staff: {view: [admins], edit: [admins]}
  support:
    displayName: Support
  board:
    displayName: Board
    viewers: [admins]
  retired:
    displayName: Retired
    enabled: false
collections:
  handbook: {spaces: [Handbook, Drafts], allowGuests: true}
  engineering: {spaces: [Engineering], queryGroups: [engineers]}
  staff: {spaces: [Staff], queryGroups: [admins]}
pages:
  Main.WebHome:
    title: Home
    content: |-
      = Welcome =
      Start with the [[handbook>>Handbook.WebHome]], or try things out in the [[Sandbox.WebHome]].
    translations:
      fr: {title: Accueil, content: "= Bienvenue =\nCommencez par le [[manuel>>Handbook.WebHome]]."}
  Handbook.WebHome:
    title: Handbook
    content: How the plant is run. See [[Handbook.Pumps]].
  Handbook.Pumps:
    title: Pumps
    content: |-
      = Pumps =
      Each line has a **duty** pump and a standby pump.
      == Inspection ==
      Check the impeller and the seals every month.
      == Spares ==
      Spares are listed on [[Engineering.Assets]].
    attachments: {checklist.txt: "seals\nimpeller\nbearings"}
  Engineering.AssetClass:
    title: Asset class
    hidden: true
    fields: {name: {type: String}, power: {type: Number}, inService: {type: Boolean}}
  Engineering.Assets:
    title: Assets
    content: The gearbox of each pump is overhauled every third year.
    objects:
      Engineering.AssetClass:
        - {name: Duty pump, power: "22", inService: "1"}
        - {name: Standby pump, power: "7.5", inService: "0"}
  Staff.Salaries:
    title: Salaries
    content: The payroll bands are reviewed in March.
  Drafts.Plans.Boiler:
    title: Boiler plan
    content: Replace the economiser before winter. See [[Handbook.Pumps]].
    attachments: {quote.txt: One economiser.}
  Sandbox.WebHome:
    title: Sandbox
    content: Anyone may edit this space.
  Sandbox.Notes:
    title: Notes
    content: "Tally: "
  Sandbox.Leftovers:
    title: Leftovers
    content: Nothing here is needed.
    attachments: {old.txt: Out of date.}
    objects:
      XWiki.TagClass: [{tags: old}]
  XWiki.TagClass:
    hidden: true
    fields: {tags: {type: StaticList}}
  XWiki.XWikiPreferences: {title: Preferences, hidden: true}
  AI.MCP.Code.MCPServerConfig: {title: MCP server settings, hidden: true}
  support:Main.WebHome:
    title: Support
    content: Answers to common questions. The [[handbook>>xwiki:Handbook.WebHome]] has more.
  board:Main.WebHome:
    title: Board
    content: Minutes of the meetings.
