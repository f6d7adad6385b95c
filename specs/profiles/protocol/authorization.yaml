format: 1
id: protocol.bad-token-refused
title: A token that was never issued is refused
source: MCP, Authorization, Token Handling
why: Anybody gets in by sending any token at all.
fix: Validate the token itself, and not only that there is one.
needs: {transports: [http, sse]}
when: server.authenticated
steps:
  - rpc: =harmless
    as: anonymous
    applies: [{that: res.outcome != 'ok', else: the server serves callers with no credentials}]
    save: {is_oauth: "=res.headers[?'www-authenticate'].orValue('').contains('resource_metadata')"}
  - rpc: =harmless
    as: {bearer: =unique}
    # A scheme of the server's own may refuse as it likes.
    expect: [res.outcome != 'ok', "!is_oauth || res.status == 401"]
---
format: 1
id: protocol.session-is-no-credential
title: A session id does not stand in for credentials
source: MCP, Authorization, Token Requirements; Security Best Practices, Session Hijacking
why: Session ids end up in logs and proxies, and outlive a revoked token.
fix: Check the credentials on every request, and not only on `initialize`.
needs: {revisions: [2025-03-26, 2025-06-18, 2025-11-25], transports: [http]}
when: server.authenticated
steps:
  - rpc: =harmless
    as: anonymous
    applies: [{that: res.status == 401, else: the server does not ask every caller for credentials}]
  - connect: own
  - {rpc: =harmless, via: own, as: anonymous, expect: [res.outcome != 'ok']}
---
format: 1
id: protocol.challenge
title: A request with no credentials gets 401 and a challenge
level: should
source: MCP, Authorization, Error Handling; RFC 9110, section 15.5.2
why: It is what makes a client ask the user to log in.
fix: Answer 401, with a `WWW-Authenticate` header.
needs: {transports: [http, sse]}
when: server.authenticated
steps:
  - rpc: =harmless
    as: anonymous
    applies: [{that: res.outcome != 'ok', else: the server serves callers with no credentials}]
    expect: [res.status == 401, "'www-authenticate' in res.headers"]
---
format: 1
id: protocol.resource-metadata
title: The metadata of a protected server names it and an authorization server
source: MCP, Authorization, Authorization Server Discovery; RFC 9728
why: It is the only way in which a client finds where to get a token.
fix: Serve JSON with `resource` and a non-empty `authorization_servers`, to callers with no credentials.
needs: {revisions: [2025-06-18, 2025-11-25, 2026-07-28], transports: [http]}
when: server.authenticated
let:
  known: /.well-known/oauth-protected-resource
  endpoint: "=findAll(server.url, '^[a-z]+://[^/]*([^?#]*)')[0]"
steps:
  - rpc: =harmless
    as: anonymous
    applies: [{that: res.status == 401, else: the server does not ask every caller for credentials}]
    save:
      named: "=findAll(res.headers[?'www-authenticate'].orValue(''), 'resource_metadata=\"?([^\", ]+)')"
  - {if: size(named) > 0, http: {path: "=named[0]"}, as: anonymous, expect: [res.status == 200]}
  - if: size(named) == 0
    steps:
      - {http: {path: =known + endpoint}, as: anonymous}
      - {if: res.status != 200, http: {path: =known}, as: anonymous}
      # OAuth is optional, and a server with keys of its own needs no metadata.
      - applies:
          - that: res.status == 200 && type(res.data) == map && (has(res.data.resource) || has(res.data.authorization_servers))
            else: the server does not use OAuth
        expect:
          - that: server.revision != '2025-06-18'
            else: under this revision the challenge must name the metadata in `resource_metadata`
  - expect: [type(res.data.resource) == string, size(res.data.authorization_servers) > 0]
