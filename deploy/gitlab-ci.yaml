# Add this to .gitlab-ci.yml, and set the masked, protected variable PRODSEC_TOKEN. See docs/pipelines.md.
prodsec:
  image: semgrep/semgrep
  variables:
    PRODUCT: https://prodsec.example.com/v1/products/PROD-001
  rules:
    - if: $CI_COMMIT_TAG
  script: |
    apk add curl syft
    syft dir:. -o cyclonedx-json=/tmp/bom.json
    semgrep scan --config p/default --sarif --output /tmp/sast.sarif
    AUTH="Authorization: Bearer $PRODSEC_TOKEN"
    send() { curl -sS --fail-with-body -H "$AUTH" --url-query "version=$CI_COMMIT_TAG" "$@"; }
    send --data-binary @/tmp/bom.json "$PRODUCT/evidence?type=sbom&scope=app"
    send --data-binary @/tmp/sast.sarif "$PRODUCT/results?service=SAST&scope=app"
    send "$PRODUCT/readiness?require=sign_off"
