package product

import (
	_ "embed"

	"prodsec/tools"
)

var productCues = tools.Cues{
	Topic: "the details", Examples: getProductInfoExamples, Core: true,
	Sure: "own, owner, whose, contact, who ... ping, who ... talk, who ... ask, responsible, in charge, who runs, repo, repository, git, clone, saas, filed as, url, staging, " +
		"environment, env, hosted, deployed, which cloud, what cloud, aws, gcp, azure, on prem, version, details, info, information, answers, " +
		"questionnaire, form, type of, kind of, channel, product id, id for, id of, source code, tell ... about",
	Likely: "mobile app, web interface, web ui, rest api, internet, third party, embedded, firmware, ai, ml, machine learning, run in, run on, intake, email, link, site, release",
	Faint:  "who, where, type",
}

var historyCues = tools.Cues{
	Topic: "the history", Examples: getHistoryExamples,
	Sure: "history, timeline, audit trail, audit log, activity, change log, changelog, log, what happened, what ... changed, who changed, who moved, who moved ... to, who set ... to, " +
		"who cancelled, who marked, who granted, who opened, who updated, who set, who registered, touched, edited, modified, anyone ... changed, anybody ... changed, recent changes, last change, " +
		"last updated, when ... change, when ... registered, chronology, who did what, event log, done anything",
	Likely: "lately, recently, changed, happened, events, edits",
}

var productListCues = tools.Cues{
	Topic: "all products", Examples: listProductsExamples, Core: true,
	Sure: "products, list everything, show everything, which teams, everything ... registered, everything ... track, what ... registered, which ... ready, what ... ready, who ... ready, " +
		"what does ... own, inventory, catalog, catalogue, product list, product ids, all ... product, in the name, all ... apps",
	Likely: "apps, applications, registered",
}

var saveCues = tools.Cues{Examples: changeExamples, Sure: "register, onboard, rename, change, update, set, record, bump, make, add, edit, fix, switch, move", Likely: "new product, answer, owner, version"}

var handoverCues = tools.Cues{Sure: "hand, reassign, transfer, assign", Likely: "leaving, left the"}

//go:embed examples/get_product_info.txt
var getProductInfoExamples string

//go:embed examples/get_history.txt
var getHistoryExamples string

//go:embed examples/list_products.txt
var listProductsExamples string

//go:embed examples/change.txt
var changeExamples string
