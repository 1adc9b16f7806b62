# Add this to .gitlab-ci.yml, and set the masked, protected variable PRODSEC_TOKEN. See docs/pipelines.md.
prodsec:
  image: semgrep/semgrep
  variables:
    PRODUCT: https://prodsec.example.com/v1/products/PROD-001
  rules:
    - if: $CI_COMMIT_TAG || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script: |
    apk add curl syft
    syft dir:. -o cyclonedx-json=/tmp/bom.json
    semgrep scan --config p/default --sarif --output /tmp/sast.sarif
    AUTH="Authorization: Bearer $PRODSEC_TOKEN"
    curl -sS --fail-with-body -H "$AUTH" --data-binary @/tmp/bom.json "$PRODUCT/evidence?type=sbom&scope=app"
    curl -sS --fail-with-body -H "$AUTH" --data-binary @/tmp/sast.sarif "$PRODUCT/results?service=SAST&scope=app"
    if [ -n "$CI_COMMIT_TAG" ]; then
      curl -sS --fail-with-body -H "$AUTH" -G --data-urlencode "version=$CI_COMMIT_TAG" "$PRODUCT/readiness?require=sign_off"
    fi
