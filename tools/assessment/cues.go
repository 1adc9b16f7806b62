package assessment

import (
	"embed"

	"prodsec/tools"
)

// The examples were written by a model. Those of change and approval stand for all tools of their class.
//
//go:embed examples/*.txt
var exampleFiles embed.FS

func examples(name string) string {
	text, err := exampleFiles.ReadFile("examples/" + name + ".txt")
	if err != nil {
		panic(err) // the names are constants
	}
	return string(text)
}

// How people ask for each tool; see [tools.Cues]. For one that writes or approves,
// the sure phrases are those with which a request for it begins.
var (
	readinessCues = tools.Cues{
		Topic: "the readiness", Examples: examples(CheckReadiness), Covers: []string{GetBlockers, GetStatus, GetEvidenceStatus}, Core: true,
		Sure: "ready, readiness, good to go, green light, verdict, missing, owe, required, require, mandatory, scoped, in scope, apply, rule, " +
			"need ... {service}, need ... {evidence}, why ... {service}, how come, what ... need, which ... need, need ... testing, " +
			"can ... start, can ... begin, can ... kick off, good to start, all set, go or no go, next step, to do next, can ... ship, assessment ... opened, waiver, waived, exception, signed off, sign off, unanswered, open questions, " +
			"question ... skip, question ... answer, which questions, test ... come from, to dos, have to do, justification, justify, cleared, not have to, still need, kinds of test, what testing, which testing, what security testing, which security testing, reason ... {service}, why ... {evidence} ... need, outstanding, lacking, short",
		Likely: "need, necessary, compulsory, optional, have to, must, paperwork, checklist, gaps, trigger, exempt, requirement, provide, supply, expect, from us",
		Faint:  "{product}, why, explain",
	}
	statusCues = tools.Cues{
		Topic: "the status", Examples: examples(GetStatus), Core: true,
		Sure: "status, progress, {service} findings, {service} results, findings ... {service}, how far, far along, further along, percent, percentage, halfway, target date, due, deadline, overdue, " +
			"how ... going, how ... doing, is going, review ... going, coming along, running, not started, {service} ... done, {service} ... pass, {service} ... fail, " +
			"{service} ... finished, {service} ... complete, {service} ... start, test ... completed, test ... finished, test ... done, " +
			"test ... left, test ... remaining, scan ... stand, open or closed, still open, out of intake, still in intake, in scoping, stage, phase, update on, where ... stand, where are we, where ... at, how ... looking, tldr, one liner, summarise, summarize, open assessment, underway, on track, cancelled",
		Likely: "{service}, done, finished, complete, passed, failed, started, going, state, target, remaining, eta, closed, latest",
		Faint:  "test, scan, service, assessment, far, result",
	}
	blockerCues = tools.Cues{
		Topic: "the blockers", Examples: examples(GetBlockers),
		Sure: "blocker, roadblock, impediment, blocking, blocked, unblock, stuck, holding up, holding ... back, held up, holdup, hold up, in the way, stopping, " +
			"waiting on, waiting for, what ... wrong, whose court, our court, whose turn, stalled, bottleneck, not moving",
		Likely: "problem, issue, delay, red, obstacle, slow, ball",
	}
	evidenceCues = tools.Cues{
		Topic: "the evidence", Examples: examples(GetEvidenceStatus),
		Sure: "evidence, evidence status, submitted, submission, uploaded, hand in, handed in, who provided, accepted, rejected, bounced, {evidence} ... expire, expire ... {evidence}, " +
			"{evidence} ... valid, {evidence} ... good, {evidence} ... reviewed, {evidence} ... look at, sent ... {evidence}, send ... {evidence}, " +
			"{evidence} ... on file, receive ... {evidence}, get ... {evidence}, {evidence} ... approved, awaiting review",
		Likely: "{evidence}, docs, document, artifact, artefact, expired, valid, sent, received",
	}
	assessmentCues = tools.Cues{
		Topic: "the whole assessment", Examples: examples(GetAssessment),
		Sure: "before ... sign off, before ... signed off, between ... sign off, standing between, for sign off, can ... be signed off, from ... sign off, left ... sign, " +
			"pending waiver, waiver ... pending, waiver request, waiver ... undecided, waiver ... decided, decided on, full details, full report, full record, dump everything, review {product}, assessment {product}, " +
			"everything on, everything about, full picture, whole assessment, full assessment",
		Likely: "left, rundown, overview, summary",
	}
	productCues = tools.Cues{
		Topic: "the details", Examples: examples(GetProduct), Core: true,
		Sure: "own, owner, whose, contact, who ... ping, who ... talk, who ... ask, responsible, in charge, who runs, repo, repository, git, clone, saas, filed as, url, staging, " +
			"environment, env, hosted, deployed, which cloud, what cloud, aws, gcp, azure, on prem, version, details, info, information, answers, " +
			"questionnaire, form, type of, kind of, channel, product id, id for, id of, source code, tell ... about",
		Likely: "mobile app, web interface, web ui, rest api, internet, third party, embedded, firmware, ai, ml, machine learning, run in, run on, intake, email, link, site, release",
		Faint:  "who, where, type",
	}
	historyCues = tools.Cues{
		Topic: "the history", Examples: examples(GetHistory),
		Sure: "history, timeline, audit trail, audit log, activity, change log, changelog, log, what happened, what ... changed, who changed, who moved, who moved ... to, who set ... to, " +
			"who cancelled, who marked, who granted, who opened, who updated, who set, who registered, touched, edited, modified, anyone ... changed, anybody ... changed, recent changes, last change, " +
			"last updated, when ... change, when ... registered, chronology, who did what, event log, done anything",
		Likely: "lately, recently, changed, happened, events, edits",
	}
	productListCues = tools.Cues{
		Topic: "all products", Examples: examples(ListProducts), Core: true,
		Sure: "products, list everything, show everything, which teams, everything ... registered, everything ... track, what ... registered, which ... ready, what ... ready, who ... ready, " +
			"what does ... own, inventory, catalog, catalogue, product list, product ids, all ... product, in the name, all ... apps",
		Likely: "apps, applications, registered",
	}
	assessmentListCues = tools.Cues{
		Topic: "all assessments", Examples: examples(ListAssessments),
		Sure:   "assessments, asm ids, asm numbers, reviews ... open, open reviews, in flight, reviews ... progress",
		Likely: "reviews, ongoing, underway",
	}
	blockerListCues = tools.Cues{
		Topic: "all blockers", Examples: examples(ListBlockers), Core: true,
		Sure:   "blocker, roadblock, blocked, blocking, stuck, stalled, waiting on security => waiting_on=security, waiting on ... teams => waiting_on=team, jammed, held up, holding ... up, on fire",
		Likely: "digest, attention, bottleneck",
	}
	portfolioCues = tools.Cues{
		Topic: "the portfolio", Examples: examples(SummarizePortfolio),
		Sure: "portfolio, summary, overview, average, on average, how old, per ... service => group_by=service, median, typically, how long ... take, time to ready, stats, statistics, metrics, breakdown, numbers, " +
			"big picture, how are we doing, by owner => group_by=owner, per owner => group_by=owner, which owner => group_by=owner, by service => group_by=service, " +
			"by ... evidence => group_by=missing_evidence, evidence ... most => group_by=missing_evidence, most ... missing => group_by=missing_evidence, " +
			"test ... most => group_by=service, by state, by status",
		Likely: "how many, overall, across, count, total",
	}
	worklistCues = tools.Cues{
		Topic: "your own work", Examples: examples(GetWorklist),
		Sure:   "queue, my own queue, my plate, my products, my tasks, my work, worklist, to do list, to dos, need me, products are mine, waiting for me, waiting on me, waiting on us, for me to, i owe, i own, should i ... do, should i ... work, i need to, assigned to me, my attention, my review",
		Likely: "mine, pick up",
	}

	saveCues      = tools.Cues{Examples: examples("change"), Sure: "register, onboard, rename, change, update, set, record, bump, make, add, edit, fix, switch, move", Likely: "new product, answer, owner, version"}
	openCues      = tools.Cues{Sure: "open ... assessment, start ... assessment, create, kick off, begin ... assessment, open ... for, spin up", Likely: "new assessment"}
	statusSetCues = tools.Cues{Sure: "cancel, leave, set, move, put, mark, pause, close, hold off", Likely: "scoping, in progress"}
	submitCues    = tools.Cues{Sure: "submit, add, attach, upload, here, heres, use, file, log ... as, link ... as", Likely: "https, http"}
	carryCues     = tools.Cues{Sure: "carry, reuse, copy, roll over, offer, bring over", Likely: "last version, previous version"}
	serviceCues   = tools.Cues{Sure: "mark, set, flag, start, block, fail, complete, record, update, resume, restart, kick off, put ... {service}", Likely: "{service} ... as, {service} ... to, {service} ... running, {service} ... complete, {service} ... failed"}
	waiverCues    = tools.Cues{Sure: "request, waive, file, put in, raise, ask for, need ... exception, need ... waiver, extend, renew", Likely: "waiver, exception"}
	snoozeCues    = tools.Cues{Sure: "snooze, mute, silence, hide"}
	handoverCues  = tools.Cues{Sure: "hand, reassign, transfer, assign", Likely: "leaving, left the"}

	reviewCues  = tools.Cues{Examples: examples("approval"), Sure: "accept, reject, approve, withdraw"}
	decideCues  = tools.Cues{Sure: "grant, deny, decline"}
	signOffCues = tools.Cues{Sure: "sign, revoke, rubber stamp, give ... sign off"}
)
