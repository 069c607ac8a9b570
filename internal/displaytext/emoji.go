package displaytext

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// The lists in this file follow Unicode's emoji data, version 17. They are
// exact, because an invisible character that changes no picture can carry a
// hidden message. A newer emoji is only shown with markers.

const (
	textStyle  = '\uFE0E'
	emojiStyle = '\uFE0F'
	keycap     = "\u20E3"
)

// hasTwoStyles has the emoji that a variation selector may follow, except for
// the digits, # and *, which are emoji only in a keycap.
const hasTwoStyles = "©®‼⁉™ℹ↔↕↖↗↘↙↩↪⌚⌛⌨⏏⏩⏪⏫⏬⏭⏮⏯⏰⏱⏲⏳⏸⏹⏺Ⓜ▪▫▶◀◻◼◽◾☀☁☂☃" +
	"☄☎☑☔☕☘☝☠☢☣☦☪☮☯☸☹☺♀♂♈♉♊♋♌♍♎♏♐♑♒♓♟♠♣♥♦♨♻♾♿⚒⚓⚔⚕⚖" +
	"⚗⚙⚛⚜⚠⚡⚧⚪⚫⚰⚱⚽⚾⛄⛅⛈⛎⛏⛑⛓⛔⛩⛪⛰⛱⛲⛳⛴⛵⛷⛸⛹⛺⛽✂✅✈✉✊✋✌✍✏✒✔" +
	"✖✝✡✨✳✴❄❇❌❎❓❔❕❗❣❤➕➖➗➡➰➿⤴⤵⬅⬆⬇⬛⬜⭐⭕〰〽㊗㊙🀄🅰🅱🅾🅿🈂🈚🈯🈷🌍" +
	"🌎🌏🌕🌜🌡🌤🌥🌦🌧🌨🌩🌪🌫🌬🌶🍸🍽🎓🎖🎗🎙🎚🎛🎞🎟🎧🎬🎭🎮🏂🏄🏆🏊🏋🏌🏍🏎🏔🏕🏖🏗🏘🏙🏚🏛" +
	"🏜🏝🏞🏟🏠🏭🏳🏵🏷🐈🐕🐟🐦🐿👁👂👆👇👈👉👍👎👓👪👽💣💰💳💻💿📋📚📟📤📥📦📪📫📬📭📷📹📺📻📽" +
	"🔈🔍🔒🔓🕉🕊🕐🕑🕒🕓🕔🕕🕖🕗🕘🕙🕚🕛🕜🕝🕞🕟🕠🕡🕢🕣🕤🕥🕦🕧🕯🕰🕳🕴🕵🕶🕷🕸🕹🖇🖊🖋🖌🖍🖐" +
	"🖥🖨🖱🖲🖼🗂🗃🗄🗑🗒🗓🗜🗝🗞🗡🗣🗨🗯🗳🗺😐🚇🚍🚑🚔🚘🚭🚲🚹🚺🚼🛋🛍🛎🛏🛠🛡🛢🛣🛤🛥🛩🛰🛳"

// isOwnSelector reports whether r, between before and after, chooses the style
// of an emoji.
func isOwnSelector(before string, r rune, after string) bool {
	base, _ := utf8.DecodeLastRuneInString(before)
	if strings.ContainsRune("#*0123456789", base) {
		return r == emojiStyle && strings.HasPrefix(after, keycap)
	}
	return (r == emojiStyle || r == textStyle) && strings.ContainsRune(hasTwoStyles, base)
}

const (
	adult    = "👨👩🧑"
	parent   = "👨👩"
	child    = "👦👧"
	sex      = "♀♂"
	gendered = "⛹🏃🏄🏊🏋🏌👮👯👰👱👳👷💁💂💆💇🕵🙅🙆🙇🙋🙍🙎🚣🚴🚵🚶🤦🤵🤷🤸🤹🤼🤽🤾🦸🦹🧍🧎🧏🧔🧖🧗🧘🧙🧚🧛🧜🧝🧞🧟"
)

// compound matches an emoji that is made of several, or a flag made of tags.
var compound = longestOf(
	joined(adult, "⚕⚖✈🌾🍳🍼🎓🎤🎨🏫🏭💻💼🔧🔬🚀🚒🦯🦰🦱🦲🦳🦼🦽"), joined("🧑", "🎄🩰🧒"),
	joined(gendered, sex),
	joined("🏃🚶🧎", "➡"), joined("🏃🚶🧎", sex, "➡"), joined(adult, "🦯🦼🦽", "➡"),

	joined(adult, "❤🤝🐰🫯", adult), joined(adult, "❤", "💋", adult), joined("🫱", "🫲"),
	joined(parent, child), joined(parent, child, child), joined(parent, parent, child), joined(parent, parent, child, child),
	joined("🧑", "🧑🧒", "🧒"), joined("🧑", "🧑", "🧒", "🧒"),

	joined("😮", "💨"), joined("😵", "💫"), joined("😶", "🌫"), joined("🙂", "↔↕"), joined("❤", "🔥🩹"), joined("👁", "🗨"),
	joined("🐈🐦", "⬛"), joined("🐦", "🔥"), joined("🐕", "🦺"), joined("🐻", "❄"),
	joined("🍄", "🟫"), joined("🍋", "🟩"), joined("⛓", "💥"),

	joined("🏳", "⚧🌈"), joined("🏴", "☠"), tagFlag("gbeng"), tagFlag("gbsct"), tagFlag("gbwls"),
)

// joined is the pattern for one emoji out of each set, with joiners between
// them. Each may have a skin tone or a selector.
func joined(sets ...string) string {
	parts := make([]string, len(sets))
	for i, set := range sets {
		parts[i] = "[" + set + `][\x{1F3FB}-\x{1F3FF}\x{FE0F}]?`
	}
	return strings.Join(parts, `\x{200D}`)
}

// tagFlag is the flag of a region: a black flag, and its code in tag characters.
func tagFlag(code string) string {
	const firstTag, endTag = 0xE0000, "\U000E007F"
	return "🏴" + strings.Map(func(r rune) rune { return firstTag + r }, code) + endTag
}

func longestOf(patterns ...string) *regexp.Regexp {
	re := regexp.MustCompile(strings.Join(patterns, "|"))
	re.Longest()
	return re
}
