list_blockers: {}
list_blockers of an owner: {with: {owner: me}, as: bob}
summarize_portfolio: {}
summarize_portfolio by owner: {with: {group_by: owner}}
survey_blockers: {command: [digest]}
snooze_blocker: {after: [create_assessment], with: {assessment_id: $ASM, about: architecture_diagram, until: $next_week}}
set_digest: {with: {channel: C0DIGEST$n, "on": false}}
