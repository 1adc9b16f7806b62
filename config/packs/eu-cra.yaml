# An evidence checklist for the technical documentation of the EU Cyber Resilience Act.
notice: >
  The EU Cyber Resilience Act rules are an evidence checklist, not legal advice or a finding of conformity.
  They were written from reproductions and vendors' guides, not from EUR-Lex, so check them against the Regulation.
  Its reporting duties apply from 11 September 2026, and the rest from 11 December 2027.

questions:
  - field: cra_applies
    text: Does the EU Cyber Resilience Act apply to it?
  - field: cra_hardware
    text: Is it a hardware product?
    when: {field: cra_applies, equals: 1}

evidence_rules:
  - id: CRA-VII-1AB
    description: The CRA asks for a general description
    condition: {field: cra_applies, equals: 1}
    evidence: [cra_product_description]
    citation: Regulation (EU) 2024/2847, Annex VII 1(a) and (b)
    basis: law

  - id: CRA-VII-1C
    description: The CRA asks for pictures of hardware
    condition: {field: cra_hardware, equals: 1}
    evidence: [cra_hardware_pictures]
    citation: Regulation (EU) 2024/2847, Annex VII 1(c)
    basis: law

  - id: CRA-VII-1D
    description: The CRA asks for information for users
    condition: {field: cra_applies, equals: 1}
    evidence: [cra_user_information]
    citation: Regulation (EU) 2024/2847, Annex VII 1(d), and Annex II
    basis: law

  - id: CRA-VII-2A
    description: The CRA asks for the design and architecture
    condition: {field: cra_applies, equals: 1}
    evidence: [architecture_diagram]
    citation: Regulation (EU) 2024/2847, Annex VII 2(a)
    basis: law

  - id: CRA-VII-2B
    description: The CRA asks how vulnerabilities are handled, with an SBOM even if nothing is third-party
    condition: {field: cra_applies, equals: 1}
    evidence: [sbom, cra_disclosure_policy, cra_update_design]
    citation: Regulation (EU) 2024/2847, Annex VII 2(b)
    basis: law

  - id: CRA-VII-2C
    description: The CRA asks for the production and monitoring processes
    condition: {field: cra_applies, equals: 1}
    evidence: [cra_production_processes]
    citation: Regulation (EU) 2024/2847, Annex VII 2(c)
    basis: law

  - id: CRA-VII-3
    description: The CRA asks for a risk assessment
    condition: {field: cra_applies, equals: 1}
    evidence: [cra_risk_assessment]
    citation: Regulation (EU) 2024/2847, Annex VII 3, and Article 13(2)
    basis: law

  - id: CRA-VII-4
    description: The CRA asks how the support period was set
    condition: {field: cra_applies, equals: 1}
    evidence: [cra_support_period]
    citation: Regulation (EU) 2024/2847, Annex VII 4
    basis: law

  - id: CRA-VII-5
    description: The CRA asks which standards were applied
    condition: {field: cra_applies, equals: 1}
    evidence: [cra_standards]
    citation: Regulation (EU) 2024/2847, Annex VII 5
    basis: law

  - id: CRA-VII-6
    description: The CRA asks for test reports
    condition: {field: cra_applies, equals: 1}
    evidence: [cra_test_reports]
    citation: Regulation (EU) 2024/2847, Annex VII 6
    basis: law
    due: sign_off

  - id: CRA-VII-7
    description: The CRA asks for the declaration of conformity
    condition: {field: cra_applies, equals: 1}
    evidence: [cra_declaration]
    citation: Regulation (EU) 2024/2847, Annex VII 7
    basis: law
    due: sign_off

evidence_types:
  - name: cra_product_description
    title: Product description
    how: Give its intended purpose, and the software versions that matter for conformity.
  - name: cra_hardware_pictures
    title: Pictures of the hardware
    how: Show the outside, the marking and the internal layout.
  - name: cra_user_information
    title: Information for users
    how: Include when support ends, and where to report a vulnerability.
  - name: cra_disclosure_policy
    title: Disclosure policy and contact
    how: Give the coordinated disclosure policy and its contact address.
  - name: cra_update_design
    title: Secure update design
    how: Describe how updates reach users securely.
  - name: cra_production_processes
    title: Production and monitoring processes
    how: Describe them, and how they were validated.
  - name: cra_risk_assessment
    title: CRA risk assessment
    how: Assess the product against Annex I, Part I.
  - name: cra_support_period
    title: Basis for the support period
    how: Say what was weighed in setting it.
  - name: cra_standards
    title: Standards applied
    how: List the standards that were applied, or what was done instead.
  - name: cra_test_reports
    title: Test reports
    how: Give the reports of the tests of the product and of its vulnerability handling.
  - name: cra_declaration
    title: EU declaration of conformity
    how: Give a copy of it.

tests:
  - name: whether it applies is asked, never inferred
    answers: {has_internet_connectivity: 1}
    expect: {ready: 0, unanswered: [cra_applies]}
  - name: nothing is asked of a product outside it
    answers: {cra_applies: 0, cra_hardware: 1}
    expect: {evidence: [], unanswered: []}
  - name: hardware is asked about only inside it
    answers: {cra_applies: 1}
    expect: {unanswered: [cra_hardware]}
  - name: hardware needs pictures
    answers: {cra_applies: 1, cra_hardware: 1}
    expect: {requires: [cra_hardware_pictures]}
  - name: the SBOM is owed with no third-party component, and no penetration test is
    answers: {cra_applies: 1}
    others: 0
    expect: {requires: [sbom], spares: [cra_hardware_pictures], services: []}
  - name: test reports and the declaration gate sign-off, not READY
    answers: {cra_applies: 1, cra_hardware: 0}
    accepted: &early [cra_product_description, cra_user_information, architecture_diagram, sbom, cra_disclosure_policy,
      cra_update_design, cra_production_processes, cra_risk_assessment, cra_support_period, cra_standards]
    expect: {ready: 1, sign_off: 0}
  - name: law cannot be waived
    answers: {cra_applies: 1, cra_hardware: 0}
    accepted: *early
    waived: [cra_test_reports, cra_declaration]
    expect: {sign_off: 0}
