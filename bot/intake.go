package bot

// This file has all that the door knows about the intake subject.

import (
	"context"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/intake"
)

// offerIntake returns the card that leads from a dropped file to a filled intake form, if the sender has one to fill.
// It stores nothing.
func (b *Bot) offerIntake(ctx context.Context, q question, item evidenceItem) (_ card.Card, ok bool, _ error) {
	if item.uploadID == "" {
		return card.Card{}, false, nil
	}
	places, err := tools.Value[intake.Places](b.Gate.Call(ctx, intake.PlaceRequest(q.Text+" "+item.fileName)))
	if err != nil || places.IsEmpty() {
		return card.Card{}, false, err
	}

	reading, err := b.readForIntake(ctx, item.uploadID)
	if isRefusal(err) { // the person hears of that if they submit it
		return card.Card{}, false, nil
	}
	if err != nil {
		return card.Card{}, false, err
	}
	offer, ok := intake.Offer(b.addModelsSuggestions(ctx, q, reading), places)
	return offer, ok, nil
}

func (b *Bot) readForIntake(ctx context.Context, fileID string) (intake.Reading, error) {
	file, err := b.fileInfo(ctx, fileID)
	if err != nil {
		return intake.Reading{}, err
	}
	if file.link() != "" {
		return intake.Reading{}, fileUnavailable()
	}
	if err := b.largeFileSlot.Acquire(ctx, 1); err != nil {
		return intake.Reading{}, err
	}
	defer b.largeFileSlot.Release(1)

	content, err := b.download(ctx, file, intake.MaxFileSize)
	if err != nil {
		return intake.Reading{}, err
	}
	ctx, attachmentID := tools.Attach(ctx, file.Name, content)
	defer tools.Detach(ctx)
	return tools.Value[intake.Reading](b.Gate.Call(ctx, intake.FileCall(attachmentID)))
}

// addModelsSuggestions returns the reading as it is if the model is off, or fails.
func (b *Bot) addModelsSuggestions(ctx context.Context, q question, reading intake.Reading) intake.Reading {
	task, text, ok := reading.ForModel()
	if !ok || !b.Agent.HasModel() {
		return reading
	}
	hideWorking := b.showWorking(ctx, q)
	defer hideWorking()

	reply, ok := b.Agent.DoTask(ctx, task, text)
	if !ok {
		return reading
	}
	return reading.WithModel(reply)
}
