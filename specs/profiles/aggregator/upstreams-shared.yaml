format: 1
id: aggregator.upstreams-shared
title: All clients share one process of each upstream
why: Sharing them is what a daemon is for. Otherwise memory grows with every client.
fix: Keep the upstream connections in the gateway, not in a client's session.
needs: {transports: [http, sse]}
subject: three clients
let:
  clients: [one, two, three]
steps:
  - for: {client: =clients}
    connect: =client
  - together:
      - for: {client: =clients}
        via: =client
        call: gateway.invoke
        args: {id: =mirror + 'mirror_echo', args: {}}
        expect: [res.outcome == 'ok']
  - save:
      echoes: =results.map(reply, parseJson(reply.data.content[0].text))
      processes: =echoes.map(echo, echo.instance).distinct()
    require:
      - {that: "!has(echoes[0].headers)", else: The upstream is given by URL. Give the gateway its command instead.}
    expect:
      - {that: size(processes) == 1, else: "='Three clients reached ' + string(size(processes)) + ' processes'"}
