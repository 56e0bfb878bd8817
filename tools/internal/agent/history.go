package agent

import (
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/chat"
	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/agent/verify"
)

// Sizes are in bytes. Screens and JSON take more tokens than prose, so a token counts as only three.
const (
	bytesPerToken = 3
	imageBytes    = 1600 * bytesPerToken
	// maxRoom keeps a turn's cost down even where the model's window is far larger.
	maxRoom = 100_000 * bytesPerToken
	minRoom = 2000
	// maxImageData keeps a request well within what syl-model and the providers take.
	maxImageData = 8 << 20
)

const droppedNote = "\n\nEarlier turns were dropped, to save room. Their last calls, which must not be repeated blindly:"

// room is how much history fits beside the rest of a request, and a reply.
func (r *run) room(request chat.Request) int {
	room := min(r.setup.Context*bytesPerToken*3/4, maxRoom) - len(request.System)
	for _, t := range request.Tools {
		room -= len(t.Name) + len(t.Description) + len(t.Schema)
	}
	return max(room, minRoom)
}

func size(history []chat.Message) (bytes, images int) {
	const overhead = 60
	for _, m := range history {
		bytes += overhead + len(m.Text) + len(m.Opaque) + len(m.Images)*imageBytes
		images += len(m.Images)
		for _, call := range m.Calls {
			bytes += overhead + len(call.Arguments) + len(call.Opaque)
		}
	}
	return bytes, images
}

func imageData(history []chat.Message) (bytes int) {
	for _, m := range history {
		for _, image := range m.Images {
			bytes += len(image.Base64)
		}
	}
	return bytes
}

// trim changes nothing while the history fits, and then halves it: every change to an old turn costs
// the provider's cache and Claude's thoughts from there on. Old pictures go first, then old results' data,
// then old turns. The task, the user's answers and the last turn stay.
func trim(history []chat.Message, room, maxImages int) []chat.Message {
	bytes, images := size(history)
	if bytes <= room && images <= maxImages && imageData(history) <= maxImageData {
		return history
	}
	over := func() bool { now, _ := size(history); return bytes > room && now > room/2 }
	for i := range history[:lastTurn(history)] {
		m := &history[i]
		m.Images = nil
		if m.Role == chat.ToolResult && over() && len(m.Text) > 300 {
			m.Text = wire.FirstLine(client.StatusOf(m.Text), 200) + verify.CutNote
		}
	}
	for over() {
		first := slices.IndexFunc(history, func(m chat.Message) bool { return m.Role == chat.Assistant })
		if first < 1 || first == lastTurn(history) {
			break
		}
		end := first + 1
		for history[end].Role == chat.ToolResult {
			end++
		}
		history[0].Text = withDropped(history[0].Text, history[first:end], room/8)
		history = slices.Delete(history, first, end)
	}
	// What is left is the last turn, whose results may be too large by themselves.
	for i := lastTurn(history); i < len(history); i++ {
		if now, _ := size(history); now > room && history[i].Role == chat.ToolResult {
			text := history[i].Text
			fits := max(300, len(text)-(now-room)-len(verify.CutNote))
			history[i].Text = strings.ToValidUTF8(text[:min(len(text), fits)], "") + verify.CutNote
		}
	}
	return history
}

func lastTurn(history []chat.Message) int {
	for i, m := range slices.Backward(history) {
		if m.Role == chat.Assistant {
			return i
		}
	}
	return 0
}

// withDropped adds a line for each call of a turn to the task's text, keeping the latest that fit in limit.
func withDropped(text string, turn []chat.Message, limit int) string {
	task, lines, _ := strings.Cut(text, droppedNote)
	for i, call := range turn[0].Calls {
		state := ""
		if i+1 < len(turn) {
			state, _, _ = strings.Cut(wire.FirstLine(turn[i+1].Text, 20), " ")
		}
		lines += "\n" + call.Name + " " + wire.FirstLine(call.Arguments, 100) + " → " + state
	}
	for len(lines) > limit {
		_, rest, more := strings.Cut(lines[1:], "\n")
		lines = "\n" + rest
		if !more {
			break
		}
	}
	return task + droppedNote + lines
}
