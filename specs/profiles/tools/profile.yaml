format: 1
about: A tool keeps its own contract, and a model can use it
