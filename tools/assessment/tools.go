// Package assessment is the tool set for products and their assessments.
//
// Every result that holds a verdict or a blocker is made from
// [rules.Policy.Evaluate] at the moment of the call.
package assessment

import "prodsec/tools"

// The names of the tools.
const (
	CheckReadiness    = "check_assessment_readiness"
	GetProduct        = "get_product_info"
	ListProducts      = "list_products"
	ListAssessments   = "list_assessments"
	ListBlockers      = "list_blockers"
	GetAssessment     = "get_assessment"
	GetStatus         = "get_assessment_status"
	GetEvidenceStatus = "get_evidence_status"
	GetBlockers       = "get_blockers"

	SaveProduct      = "save_product"
	CreateAssessment = "create_assessment"
	UpdateStatus     = "update_assessment_status"

	SurveyBlockers = "survey_blockers"

	ImportProducts = "import_products"
	ExportProducts = "export_products"
	LoadSample     = "load_sample"
)

// Tools returns the set.
func Tools() []tools.Tool {
	return []tools.Tool{
		checkReadiness, getProduct, listProducts, listAssessments, listBlockers,
		getAssessment, getStatus, getEvidenceStatus, getBlockers,
		saveProduct, createAssessment, updateStatus,
		surveyBlockers,
		importProducts, exportProducts, loadSample,
	}
}
