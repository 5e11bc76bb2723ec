package calllog

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"belljar/internal/base/escape"
	"belljar/internal/base/homedir"
)

// shownNames is how many of a call's files or hosts the text lists of a kind. JSON has all that were kept.
const shownNames = 5

// WriteJSON writes one object a line.
func WriteJSON(w io.Writer, calls []*Call) error {
	for _, c := range calls {
		if err := writeLine(w, c); err != nil {
			return err
		}
	}
	return nil
}

// writeLine writes a value as one line of JSON that is safe in a terminal.
func writeLine(w io.Writer, value any) error {
	line, err := json.Marshal(value)
	if err == nil {
		_, err = w.Write(append(escape.JSON(line), '\n'))
	}
	return err
}

// WriteText writes each call for a terminal, with a line for each kind of thing that it touched.
func WriteText(w io.Writer, calls []*Call) error {
	var out strings.Builder
	row := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&out, "    %-10s %s\n", label, escape.Line(text))
		}
	}
	for _, c := range calls {
		if c.Lost > 0 {
			fmt.Fprintf(&out, "(%s: %d earlier calls could not be written)\n", escape.Line(c.Server), c.Lost)
		}
		fmt.Fprintf(&out, "%s  %s\n", c.Time.Local().Format(time.DateTime), escape.Line(c.headline()))
		row("arguments", string(c.Arguments))
		row("read", few(c.Read))
		row("wrote", few(c.Written))
		row("reached", few(c.Hosts))
		row("unreached", few(c.Unreached))
		row("denied", few(c.Denied))
		if c.More > 0 {
			row("", fmt.Sprintf("at least %d further files and hosts were not kept", c.More))
		}
		if c.Overlaps && len(c.Read)+len(c.Written)+len(c.Hosts)+len(c.Unreached)+len(c.Denied) > 0 {
			row("", "another call was under way, and may be the one that did that")
		}
		if len(c.Removed) > 0 {
			row("guard", "removed from its result: "+strings.Join(c.Removed, ", "))
		}
		if c.Hidden {
			row("guard", "spelled out hidden characters in its result")
		}
		if c.Order != "" {
			row("guard", "warned of text in its result that "+c.Order)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (c *Call) headline() string {
	text := c.Server + ": " + c.Tool + "  " + string(c.Outcome)
	if c.Code != 0 {
		text += fmt.Sprint(" ", c.Code)
	}
	switch {
	case c.Outcome == Refused:
		return text
	case c.Millis < 10:
		text += fmt.Sprintf(", %.1f ms", c.Millis)
	case c.Millis < 1000:
		text += fmt.Sprintf(", %.0f ms", c.Millis)
	default:
		text += fmt.Sprintf(", %.1f s", c.Millis/1000)
	}
	if c.ReplyBytes > 0 {
		text += ", " + humanize.IBytes(uint64(c.ReplyBytes))
	}
	if c.FilesUnseen {
		text += "  (files not seen)"
	}
	return text
}

func few(names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), shownNames)] {
		shown = append(shown, homedir.Short(name))
	}
	if text := strings.Join(shown, ", "); len(names) <= shownNames {
		return text
	}
	return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-shownNames)
}
