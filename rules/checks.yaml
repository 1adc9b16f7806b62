# What reviewers look for in the evidence types of the built-in packs, unless a policy gives its own checks.
# Each list has its most telling words first. No verdict depends on them, so they can improve in any release.
types:
  architecture_diagram: [Components, Data flows, Trust boundaries]
  threat_model: [Assets, Trust boundaries, Data flows, Threats, Mitigations]

  cra_product_description: [Intended purpose, Software versions]
  cra_user_information: [End of support, Where to report, Security updates]
  cra_disclosure_policy: [Where to report, Response times, Coordinated disclosure]
  cra_update_design: [Security updates, Signed updates, Failed updates]
  cra_production_processes: [Build and release, Monitoring, Validation]
  cra_risk_assessment: [Intended purpose, Assets, Threats, Risk ratings, Mitigations]
  cra_support_period: [End of support, Expected time in use]
  cra_standards: [Standards]
  cra_test_reports: [What was tested, Test results]
  cra_declaration: [Manufacturer, Statement of conformity, Standards, Signature]

  fda_postmarket_plan: [Monitoring, Coordinated disclosure, Response times]
  fda_security_processes: [Build and release, Security updates, Out-of-cycle patches]
  fda_risk_report: [Threats, Mitigations, Residual risk]
  fda_risk_assessment: [Threats, Risk ratings, Mitigations, Residual risk]
  fda_component_status: [End of support, Known vulnerabilities]
  fda_security_controls: [Authentication, Authorization, Cryptography, Logging, Security updates]
  fda_labelling: [Ports and interfaces, Security updates, Backup and restore, End of support]
  fda_management_plan: [Who is responsible, Monitoring, Security updates, Coordinated disclosure]

checks:
  - name: Assets
    headings: [assets, what we protect, what are we protecting, sensitive data, data classification,
      data inventory, crown jewels]
    phrases: [assets are, assets include, key assets, critical assets, sensitive assets, primary assets, main assets,
      protected assets, valuable assets, assets to protect, we protect, must be protected, most sensitive data]
  - name: Trust boundaries
    headings: [trust boundaries, security boundaries, trust zones, trust levels, trust model, trust assumptions,
      network zones, boundaries, VPC, private subnet, public subnet, firewall]
    phrases: [trust boundary, security boundary, trust zone, security zone, privilege boundary, network boundary,
      isolation boundary, security perimeter, trusted zone, untrusted zone, untrusted network, DMZ, is untrusted,
      are untrusted, as untrusted]
  - name: Data flows
    headings: [data flows, dataflows, information flows, request flow, message flow, DFD, sequence diagram,
      interactions, HTTPS]
    phrases: [data flows from, data flows to, data flows through, data flows between, data flows into, sends data,
      is sent to, are sent to, sends it to, sends them to, is forwarded to, are forwarded to, is transmitted to,
      are transmitted to, sends a request to, sends requests to, communicates with the server,
      communicates with the backend, communicates with the database, talks to the]
  - name: Threats
    headings: [threats, threat scenarios, attack scenarios, abuse cases, what can go wrong, what could go wrong,
      attack vectors, STRIDE, spoofing, tampering, information disclosure, denial of service, elevation of privilege,
      security risks]
    phrases: [attacker could, attacker can, attacker may, attacker might, attacker who, attacker with, adversary could,
      adversary can, adversary may, malicious user, malicious actor, malicious insider, threat is, threats are,
      threats include, could be exploited, could steal, could forge, could impersonate]
  - name: Mitigations
    headings: [mitigations, countermeasures, security controls, security measures, what we do about it, safeguards,
      risk treatment, remediation, measures, security features, controls summary]
    phrases: [mitigated by, mitigated with, mitigated through, mitigation is, mitigations include, to mitigate, mitigates,
      countermeasure, protects against, to protect against, defends against, guards against, prevents an attacker]
  - name: Components
    headings: [components, modules, subsystems, building blocks, system architecture, architectural design,
      architecture, decomposition, services, database, server, gateway, front end, frontend, backend, API]
    phrases: [main components, following components, core components, system consists of,
      application consists of, service consists of, architecture consists of, is composed of, is made up of]

  - name: Intended purpose
    headings: [intended purpose, intended use, purpose]
    phrases: [intended purpose, intended use, is intended for, is intended to, is designed for, foreseeable use]
  - name: Software versions
    headings: [versions]
    phrases: [software version, firmware version, applies to version, covers version]
  - name: End of support
    headings: [support period, support status, level of support, supported versions]
    phrases: [support period, end of support, support ends, supported until, end of life, updates until]
  - name: Expected time in use
    headings: [lifetime, rationale]
    phrases: [expected to be in use, expected lifetime, product lifetime, service life, time in use, useful life]
  - name: Where to report
    headings: [reporting a vulnerability, vulnerability reporting, how to report, security contact, contact]
    phrases: [report a vulnerability, report vulnerabilities, report a security, report security, security contact,
      point of contact, PSIRT]
  - name: Response times
    headings: [response times, timelines]
    phrases: [business days, working days, acknowledge receipt, respond within, acknowledge within, fixed within,
      patched within, within 24 hours, within 48 hours, within 72 hours, within 30 days, within 90 days]
  - name: Coordinated disclosure
    headings: [disclosure policy, disclosure process, disclosure]
    phrases: [coordinated disclosure, coordinated vulnerability disclosure, responsible disclosure, public disclosure,
      publicly disclose, embargo, publish an advisory]
  - name: Security updates
    headings: [updates, patching, patch management, updatability]
    phrases: [security update, security patch, automatic update, software update, firmware update, over the air, OTA]
  - name: Signed updates
    headings: [signing]
    phrases: [signed update, updates are signed, image is signed, digitally signed, code signing, signed with,
      signature verification, verifies the signature, checks the signature, signature is verified]
  - name: Failed updates
    headings: [recovery]
    phrases: [rollback, roll back, rolls back, update fails, failed update, falls back]
  - name: Out-of-cycle patches
    phrases: [out of cycle, out of band, emergency patch, emergency update, emergency release, hotfix]
  - name: Build and release
    headings: [development process, development pipeline, production process, development practices]
    phrases: [release process, build process, build pipeline, development lifecycle, development life cycle, SDLC, SPDF,
      code review]
  - name: Monitoring
    headings: [monitoring]
    phrases: [vulnerability monitoring, we monitor, is monitored, are monitored, vulnerability database, NVD]
  - name: Validation
    headings: [validation, verification]
    phrases: [was validated, were validated, is validated, are validated, validated by, audited by]
  - name: Risk ratings
    headings: [risk rating, risk level, likelihood, exploitability, severity]
    phrases: [risk rating, risk score, likelihood, exploitability, CVSS, high risk, medium risk, low risk]
  - name: Residual risk
    phrases: [residual risk, accepted risk, remaining risk, risk is accepted, risk acceptance]
  - name: Standards
    headings: [standards applied, standards]
    phrases: [harmonised standard, harmonized standard, common specification, ETSI, IEC, ISO, EN 18031]
  - name: What was tested
    headings: [scope, methodology, test cases]
    phrases: [we tested, was tested, were tested, test scope, tests covered, testing covered]
  - name: Test results
    headings: [results, findings]
    phrases: [tests passed, tests failed, we found, testing found, were found]
  - name: Manufacturer
    headings: [manufacturer, authorised representative]
    phrases: [manufactured by, manufacturer is, address of the manufacturer]
  - name: Statement of conformity
    phrases: [in conformity with, sole responsibility, conforms to, complies with]
  - name: Signature
    headings: [signature, signed]
    phrases: [signed for and on behalf of, signed by]
  - name: Known vulnerabilities
    headings: [vulnerabilities]
    phrases: [known vulnerability, CVE, GHSA]
  - name: Authentication
    phrases: [authentication, authenticates, authenticated]
  - name: Authorization
    phrases: [authorization, authorisation, access control, least privilege, role based]
  - name: Cryptography
    headings: [cryptography]
    phrases: [encryption, encrypted, TLS, AES]
  - name: Logging
    headings: [logging, event detection]
    phrases: [audit log, security log, event log, audit trail, are logged, is logged]
  - name: Ports and interfaces
    headings: [ports, interfaces]
    phrases: [network port, TCP port, UDP port, listens on, network interface]
  - name: Backup and restore
    phrases: [backup, back up, backed up, restore]
  - name: Who is responsible
    headings: [responsibilities, roles, personnel]
    phrases: [is responsible for, are responsible for, is accountable for]
