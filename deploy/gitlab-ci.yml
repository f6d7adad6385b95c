# Four shards and their merge. Include this from .gitlab-ci.yml, and set GATEVET_IMAGE to an image built from the Dockerfile.
# It reads gatevet.yaml and gatevet-baseline.yaml from the root of your repository.
.gatevet:
  stage: test
  image:
    name: $GATEVET_IMAGE
    entrypoint: [""]

gatevet-shard:
  extends: .gatevet
  parallel: 4
  script:
    - mkdir -p parts
    - gatevet check --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --seed "$CI_PIPELINE_ID" --baseline gatevet-baseline.yaml --report "parts/$CI_NODE_INDEX.json"
  # The merge gives the verdict, and refuses a set with a shard missing.
  allow_failure: true
  artifacts:
    when: always
    paths: [parts/]

gatevet-verdict:
  extends: .gatevet
  needs: [gatevet-shard]
  script:
    - gatevet report parts/*.json --report gatevet.xml --report gatevet.html
  artifacts:
    when: always
    expose_as: gatevet report
    paths: [gatevet.html]
    reports:
      junit: gatevet.xml
