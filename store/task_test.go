package store

import "testing"

func TestAnEarlierReleasesNoticeCoversEveryTaskOfItsAssessment(t *testing.T) {
	earlier := TaskID{AssessmentID: "ASM-001"}
	if !earlier.Covers(TaskID{AssessmentID: "ASM-001", Kind: TaskWaiver, About: "WVR-001"}) {
		t.Error("it does not cover a task of its own assessment")
	}
	if earlier.Covers(TaskID{AssessmentID: "ASM-002", Kind: TaskSignOff}) {
		t.Error("it covers a task of another assessment")
	}
}
