package provider

const (
	bytesPerToken = 4
	pictureTokens = 1600
)

// tokens is an estimate, since the provider's tokenizer is not at hand.
func (r messagesRequest) tokens() int64 {
	total := r.System.tokens()
	for _, t := range r.Tools {
		total += int64(len(t.Name)+len(t.Description)+len(t.Schema)) / bytesPerToken
	}
	for _, m := range r.Messages {
		total += m.Content.tokens()
	}
	return max(1, total)
}

func (c content) tokens() (total int64) {
	for _, b := range c {
		total += b.tokens()
		if b.Type == "tool_result" {
			for _, part := range b.result() {
				total += part.tokens()
			}
		}
	}
	return total
}

func (b block) tokens() int64 {
	if b.Type == "image" {
		return pictureTokens
	}
	// A document's base64 is mostly not text.
	return 4 + int64(len(b.Text)+len(b.Thinking)+len(b.Name)+len(b.Input)+len(b.Source.Data)/10)/bytesPerToken
}

// trimmed drops the fewest of the oldest whole turns that bring a request within a budget. It always keeps the last
// turn, and cuts only where no call waits for its result.
func (r messagesRequest) trimmed(budget int64) messagesRequest {
	size, cut, waiting := r.tokens(), 0, map[string]bool{}
	for i, m := range r.Messages {
		if m.opensTurn() && len(waiting) == 0 {
			cut = i
			if size <= budget {
				break
			}
		}
		size -= m.Content.tokens()
		for _, b := range m.Content {
			switch b.Type {
			case "tool_use":
				waiting[b.ID] = true
			case "tool_result":
				delete(waiting, b.CallID)
			}
		}
	}
	r.Messages = r.Messages[cut:]
	return r
}
