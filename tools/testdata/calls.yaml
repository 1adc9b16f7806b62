get_form_data: {with: {form: edit, about: [$open]}}
get_form_data intake: {with: {form: intake}, as: bob}
get_form_data merge: {with: {form: merge, about: [$open]}}
get_form_data report: {with: {form: report}}
