// Package assessment is the tool set for products and their assessments.
//
// Every result that holds a verdict or a blocker is made from
// [rules.Policy.Evaluate] at the moment of the call.
package assessment

import "prodsec/tools"

// The tools that read.
const (
	CheckReadiness     = "check_assessment_readiness"
	GetProduct         = "get_product_info"
	ListProducts       = "list_products"
	ListAssessments    = "list_assessments"
	ListBlockers       = "list_blockers"
	SummarizePortfolio = "summarize_portfolio"
	GetHistory         = "get_history"
	GetWorklist        = "get_worklist"
	GetAssessment      = "get_assessment"
	GetStatus          = "get_assessment_status"
	GetEvidenceStatus  = "get_evidence_status"
	GetBlockers        = "get_blockers"
)

// The tools that write.
const (
	SaveProduct      = "save_product"
	CreateAssessment = "create_assessment"
	UpdateStatus     = "update_assessment_status"
	SubmitEvidence   = "submit_evidence"
	CarryEvidence    = "carry_evidence"
	UpdateService    = "update_service_status"
	HandBackService  = "hand_back_service"
	RequestWaiver    = "request_waiver"
	SnoozeBlocker    = "snooze_blocker"
	ReassignOwner    = "reassign_owner"
)

// The tools that approve.
const (
	ReviewEvidence = "review_evidence"
	AcceptCarried  = "accept_carried_evidence"
	DecideWaiver   = "decide_waiver"
	SignOff        = "sign_off_assessment"
	RevokeSignOff  = "revoke_sign_off"
)

// The tools behind the bot's own screens, and those of the command line alone.
const (
	SurveyBlockers = "survey_blockers"
	SetDigest      = "set_digest"
	GetFile        = "get_evidence_file"
	GetFormData    = "get_form_data"
	PlaceEvidence  = "place_evidence"
	FindMentions   = "find_mentions"
	GetNews        = "get_news"
	GetAudience    = "get_news_audience"

	ImportProducts = "import_products"
	ExportProducts = "export_products"
	LoadSample     = "load_sample"
)

// Tools returns the set.
func Tools() []tools.Tool {
	return []tools.Tool{
		checkReadiness, getProduct, listProducts, listAssessments, listBlockers, summarizePortfolio, getHistory, getWorklist,
		getAssessment, getStatus, getEvidenceStatus, getBlockers,
		saveProduct, createAssessment, updateStatus, submitEvidence, carryEvidence, updateService, handBack, requestWaiver, snoozeBlocker, reassignOwner,
		reviewEvidence, acceptCarried, decideWaiver, signOff, revokeSignOff,
		surveyBlockers, setDigest, getFile, getFormData, placeEvidence, findMentions, getNews, getAudience,
		importProducts, exportProducts, loadSample,
	}
}
