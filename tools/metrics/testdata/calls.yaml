get_report: {with: {from: $last_quarter, to: $today}}
get_report of a label: {with: {from: $last_quarter, to: $today, label: Tier=1}}
export_report: {with: {from: $last_quarter, to: $today}}
schedule_report: {with: {channel: C0REPORT$n, period: "off"}}
