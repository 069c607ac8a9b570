-- Arguments: route, target, text (may be empty), then one path for each file.
-- The route is "group", or the service on which to reach a person.
--
-- Every error is raised again under fixed words. They tell the caller whether
-- a send was reached, and keep the recipient and the text out of stderr.
on run argv
	try
		set theText to item 3 of argv
		set theParts to {}
		if (length of theText) > 0 then set end of theParts to theText
		repeat with i from 4 to (count of argv)
			set end of theParts to ((POSIX file (item i of argv)) as alias)
		end repeat
		if item 1 of argv is "group" then
			set theTarget to findGroup(item 2 of argv)
		else
			set theTarget to findPerson(item 1 of argv, item 2 of argv)
		end if
	on error number errorNumber
		error "before any send" number errorNumber
	end try

	try
		repeat with i from 1 to (count of theParts)
			set thePart to item i of theParts
			tell application "Messages" to send thePart to theTarget
		end repeat
	on error number errorNumber
		error "while sending" number errorNumber
	end try
end run

on findPerson(theService, theAddress)
	tell application "Messages"
		if theService is "SMS" then
			set theAccount to 1st account whose service type = SMS
		else if theService is "RCS" then
			set theAccount to 1st account whose service type = RCS
		else
			set theAccount to 1st account whose service type = iMessage
		end if
		return participant theAddress of theAccount
	end tell
end findPerson

-- The history and Messages can know one group under different services. Never
-- try ";-;" in place of ";+;": Messages accepts that, and nothing arrives.
on findGroup(theGUID)
	set theTail to text (offset of ";+;" in theGUID) thru -1 of theGUID
	set theSpellings to {theGUID, "any" & theTail, "iMessage" & theTail, "SMS" & theTail, "RCS" & theTail}
	repeat with i from 1 to (count of theSpellings)
		set theSpelling to item i of theSpellings
		tell application "Messages"
			if exists chat id theSpelling then return chat id theSpelling
		end tell
	end repeat
	error number -1728
end findGroup
