# The default policy, with mobile testing, SAST for any code, and a penetration test by risk tier.
include: [default]

questions:
  - field: has_own_code
    text: Does your team write any of its code?
  - field: exposure
    text: Who can reach it?
    choices: [internal, partners, public]
  - field: data_class
    text: What is the most sensitive data that it handles?
    choices: [public, internal, confidential, regulated]

# Tier 1 needs a penetration test, tier 2 is advised to have one, and tier 3 is the rest.
conditions:
  - name: tier_1
    condition:
      any:
        - {field: data_class, equals: regulated}
        - all: [{field: exposure, equals: public}, {field: data_class, in: [internal, confidential]}]
        - all: [{field: exposure, equals: partners}, {field: data_class, equals: confidential}]
  - name: tier_2
    condition:
      all:
        - not: {is: tier_1}
        - any: [{field: exposure, in: [partners, public]}, {field: data_class, equals: confidential}]

scoping_rules:
  # As in the default policy, but that the tier decides the penetration test.
  - id: RULE-WEB-001
    description: It has a web interface
    condition: {field: has_web_interface, equals: 1}
    services: [SAST, DAST]
    evidence: [threat_model]

  - id: RULE-MOB-001
    description: It has a mobile app
    condition: {field: has_mobile_app, equals: 1}
    services: [Mobile Security Testing]
    evidence: [mobile_build, threat_model]
    basis: house_rule

  - id: RULE-CODE-001
    description: The team writes code for it
    condition: {field: has_own_code, equals: 1}
    services: [SAST]
    citation: NIST SSDF 1.1, PW.7.1 and PW.7.2
    basis: house_rule

  - id: RULE-TIER-001
    description: It is tier 1, by its exposure and its data
    condition: {is: tier_1}
    services: [Penetration Testing]
    evidence: [threat_model]
    citation: NIST SSDF 1.1, PW.8.1 and PW.8.2
    basis: house_rule

  - id: RULE-TIER-002
    description: It is tier 2, by its exposure and its data
    condition: {is: tier_2}
    services: [Penetration Testing]
    advisory: 1
    basis: house_rule

evidence_types:
  - name: mobile_build
    title: Mobile build
    how: Link to the release build for each platform.

tests:
  - name: an internal tool needs no penetration test
    answers: {has_web_interface: 1, exposure: internal, data_class: internal}
    others: 0
    expect: {services: [SAST, DAST], advisory: [], unanswered: []}
  - name: regulated data needs one, wherever it is
    answers: {data_class: regulated}
    others: 0
    expect: {services: [Penetration Testing], unanswered: []}
  - name: a public product with confidential data needs one
    answers: {exposure: public, data_class: confidential}
    others: 0
    expect: {requires: [Penetration Testing]}
  - name: a public site with public data is advised to have one
    answers: {exposure: public, data_class: public}
    others: 0
    accepted: [architecture_diagram, test_credentials]
    expect: {advisory: [Penetration Testing], sign_off: 1}
  - name: an unknown tier is not a low one
    answers: {exposure: public}
    others: 0
    accepted: [architecture_diagram, test_credentials]
    expect: {ready: 0, unanswered: [data_class]}
  - name: any code gets SAST, and a mobile app its own testing
    answers: {has_own_code: 1, has_mobile_app: 1, exposure: internal, data_class: public}
    others: 0
    expect: {services: [SAST, Mobile Security Testing], requires: [mobile_build]}
