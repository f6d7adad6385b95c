format: 1
about: A tool keeps its own contract, and a model can use it
let:
  exception_pattern: |-
    (?x)
    Traceback\ \(most\ recent | \n\s+at\ [^\n]+:[0-9]+ | goroutine\ [0-9]+\ \[ | panicked\ at | runtime\ error:
    | (Type|Reference|Range|Key|Index|Attribute|Name|ZeroDivision|Overflow|Recursion|Assertion|UnboundLocal)Error(:|\()
    | Unicode(En|De)codeError | (NullPointer|NullReference|ClassCast|IndexOutOf[A-Za-z]+)Exception
    | Cannot\ (read|set)\ propert | is\ not\ (a\ function|iterable|subscriptable) | Maximum\ call\ stack
    | object\ has\ no\ attribute | index\ out\ of\ range | unhashable\ type | unsupported\ operand
    | maximum\ recursion\ depth | int\ too\ (large|big)\ to\ convert
