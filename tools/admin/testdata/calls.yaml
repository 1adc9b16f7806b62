get_status: {}
list_tokens: {}
create_token: {with: {person: bob@example.com}}
revoke_token: {after: [create_token], with: {token_id: $TOK}}
load_sample: {empty: true}
