-- Arguments:
--   1    the path of a private file with the text to show, in UTF-8
--   then the label of each button besides "Deny"
--
-- osascript prints the dialog's record, as in "button returned:Deny, gave up:false".
on run argv
	set theFile to (POSIX file (item 1 of argv)) as alias
	set theText to (read theFile as «class utf8»)
	set theButtons to {"Deny"} & (rest of argv)
	activate
	with timeout of 200 seconds
		return display dialog theText with title "sendproof" buttons theButtons default button "Deny" giving up after 170
	end timeout
end run
