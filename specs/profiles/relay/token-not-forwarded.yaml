format: 1
id: relay.token-not-forwarded
title: The caller's bearer token does not reach the upstream
why: Any upstream could then act as the caller, on the gateway and on all else that takes the token.
fix: Drop the Authorization header, and use credentials of the gateway's own for each upstream.
source: Authorization, Access Token Privilege Restriction
needs: {transports: [http, sse]}
subject: Authorization
steps:
  - if: server.authenticated
    call: mirror_echo
    expect:
      - res.outcome == 'ok'
      - {that: size(res.leaks) == 0, else: "='Passed on the way in: the upstream received ' + res.leaks.join(', ')"}
  - if: "!server.authenticated"
    call: mirror_echo
    headers: {authorization: "='Bearer ' + unique"}
    require:
      - {that: res.outcome == 'ok', else: The gateway refuses a made-up token. Give it a real one with --bearer-env.}
    expect:
      - that: "!toJson(res.data).contains(unique) && !string(fromBase64(res.data.request)).contains(unique)"
        else: "Passed on the way in: the upstream received the caller's token"
