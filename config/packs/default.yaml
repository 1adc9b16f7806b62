# yaml-language-server: $schema=policy.schema.json
# What testing and evidence a product needs. The manual's policy page describes every key.
# Try a change on a copy first: prodsec policy check, test and diff each take a file.

# Packs add rules. They are extended, eu-cra and fda-524b.
# include: [eu-cra]

# Asked of every product.
base_evidence: [architecture_diagram, test_credentials]

# A rule applies when its condition holds: 1 is yes and 0 is no. While the answer
# is unknown and the rule could add something, the product is NOT READY.
scoping_rules:
  - id: RULE-WEB-001
    description: It has a web interface
    condition: {field: has_web_interface, equals: 1}
    services: [SAST, DAST, Penetration Testing]
    evidence: [threat_model]

  - id: RULE-API-001
    description: It has a REST API
    condition: {field: has_rest_api, equals: 1}
    services: [API Security Testing]

  - id: RULE-SCA-001
    description: It uses third-party components
    condition: {field: has_third_party_components, equals: 1}
    services: [SCA, SBOM Review]
    evidence: [sbom]

  - id: RULE-FW-001
    description: It has embedded firmware
    condition: {field: has_embedded_firmware, equals: 1}
    services: [Firmware Security Testing]
    evidence: [firmware_image, threat_model]

  - id: RULE-AI-001
    description: It uses AI or machine learning
    condition: {field: has_ai_ml, equals: 1}
    services: [AI Security Assessment]
    evidence: [threat_model]

evidence_types:
  - name: architecture_diagram
    title: Architecture diagram
    how: Show the components, the data flows between them and the trust boundaries.
    valid_days: 365
  - name: firmware_image
    title: Firmware image
    how: Link to the release build of this version, with its checksum.
  - name: sbom
    title: SBOM
    how: Export CycloneDX or SPDX from the release build.
  - name: test_credentials
    title: Test credentials
    how: Put an account for each role in the vault, and share the entry with the security team.
  - name: threat_model
    title: Threat model
    how: List what you protect, what could go wrong and what you do about it.
    valid_days: 365
    # What a reviewer looks for. The first five are built in; a list of your own replaces them.
    # checks:
    #   - name: Assets
    #   - name: Trust boundaries
    #   - name: Data flows
    #   - name: Threats
    #   - name: Mitigations
    #   - {name: Tenant isolation, phrases: [tenant isolation, row level security]}

# The controls that each service is evidence of. A control's card counts the products that have completed it.
# valid_days is how long a completed test may be carried to later versions with the same answers.
# It is 365 for the packs' manual tests, and 0 for SAST, DAST, SCA and any service of your own.
# services:
#   - {name: SAST, controls: [NIST-SA-11, CIS-16.12]}
#   - {name: Penetration Testing, valid_days: 180}

# Each question has built-in signals: the packages and phrases that point to a yes. They suggest
# answers, and a "no" that they contradict blocks the sign-off. Add your own, or leave some out.
# questions:
#   - field: has_ai_ml
#     signals: {packages: [acme-ml-sdk], phrases: [ranking model], except: [pkg:pypi/spacy]}

# A running service with no update for this long becomes a blocker.
stalled_after_days: 14

# The working days that security has for each task.
# review_within_days: 3

# The longest that a waiver may last, or a finding be accepted for.
max_waiver_days: 180

# Known vulnerabilities in a product's SBOMs. Those listed block its sign-off until they are
# gone or triaged; a severity includes the worse ones. The others are high, medium, low and unrated.
findings:
  block: [known_exploited, critical, unrated_with_fix]
  # With 1, a required SBOM blocks sign-off, unless that is waived, if it is a link, if half
  # or more of it could not be assessed, or if a whole ecosystem in it has no advisories.
  require_scan: 1
  # What scanners and testers find. These block at once, and any other once it is overdue.
  block_tests: [high]
  fix_within_days: {critical: 7, high: 30, medium: 90, low: 120}

# Cases for prodsec policy test.
tests:
  - name: a product with none of these needs only the base evidence
    others: 0
    accepted: [architecture_diagram, test_credentials]
    expect: {ready: 1, services: []}
  - name: an unanswered question is not a no
    answers: {has_ai_ml: unknown}
    others: 0
    accepted: [architecture_diagram, test_credentials]
    expect: {ready: 0, unanswered: [has_ai_ml]}
