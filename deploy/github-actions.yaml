# Copy this to .github/workflows/prodsec.yaml, and set the secret PRODSEC_TOKEN. See docs/pipelines.md.
name: prodsec
on:
  push: {tags: ["v*"]}
permissions: {contents: read}
env:
  PRODUCT: https://prodsec.example.com/v1/products/PROD-001
jobs:
  prodsec:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: docker run --rm -v "$PWD:/src" anchore/syft dir:/src -o cyclonedx-json > "$RUNNER_TEMP/bom.json"
      - run: pipx run semgrep scan --config p/default --sarif --output "$RUNNER_TEMP/sast.sarif"
      - env:
          AUTH: "Authorization: Bearer ${{ secrets.PRODSEC_TOKEN }}"
        working-directory: ${{ runner.temp }}
        run: |
          send() { curl -sS --fail-with-body -H "$AUTH" --url-query "version=$GITHUB_REF_NAME" "$@"; }
          send --data-binary @bom.json "$PRODUCT/evidence?type=sbom&scope=app"
          send --data-binary @sast.sarif "$PRODUCT/results?service=SAST&scope=app"
          send "$PRODUCT/readiness?require=sign_off"
