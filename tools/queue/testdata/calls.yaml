get_worklist: {as: riley}
get_worklist in full: {with: {full: true}, as: riley}
get_worklist of an owner: {as: bob}
get_news: {with: {batch: $batch, party: team}, as: bob}
get_news_audience: {with: {batch: $batch, party: team}}
get_overdue_news: {with: {told_at: $generated_at}}
assign_assessment: {after: [create_assessment], with: {assessment_id: $ASM, to: me}, as: riley}
request_review: {after: [create_assessment], with: {product_id: $product_id, kind: help}, as: bob}
close_request: {after: [request_review], with: {assessment_id: $ASM}}
time_tasks: {with: {product_ids: [$open]}}
release_assessments: {with: {assignee: {email: leaver$n@example.com}}}
