-- Arguments:
--   1    the account: "iMessage", "SMS", or "group" for none
--   2    the person's address
--   3    the text, which may be empty
--   4    how many chats follow
--   then the GUID of each chat to try, and then the path of each file
--
-- Every error is raised again under fixed words. They tell the caller how far
-- the script got, and keep the recipient and the text out of stderr.
on run argv
	try
		set lastChat to 4 + ((item 4 of argv) as integer)
		set theText to item 3 of argv
		set theParts to {}
		if (length of theText) > 0 then set end of theParts to theText
		repeat with i from (lastChat + 1) to (count of argv)
			set end of theParts to ((POSIX file (item i of argv)) as alias)
		end repeat

		set theTarget to missing value
		repeat with i from 5 to lastChat
			if theTarget is missing value then set theTarget to loadedChat(item i of argv)
		end repeat
		if theTarget is missing value then set theTarget to findPerson(item 1 of argv, item 2 of argv)
	on error number errorNumber
		error "before any send" number errorNumber
	end try

	try
		repeat with i from 1 to (count of theParts)
			set thePart to item i of theParts
			-- The caller keeps the time, so an event must not give up first.
			with timeout of 3600 seconds
				tell application "Messages" to send thePart to theTarget
			end timeout
		end repeat
	on error number errorNumber
		error "while sending" number errorNumber
	end try
end run

-- A script sees only the chats that Messages has loaded.
on loadedChat(theGUID)
	tell application "Messages"
		if exists chat id theGUID then return chat id theGUID
	end tell
	return missing value
end loadedChat

on findPerson(theService, theAddress)
	if theService is "group" then error number -1728
	set theAccount to enabledAccount(theService)
	tell application "Messages" to return participant theAddress of theAccount
end findPerson

on enabledAccount(theService)
	tell application "Messages"
		repeat with theAccount in (get every account)
			-- Some accounts have a type that cannot be read.
			try
				if enabled of theAccount then
					set theType to service type of theAccount
					if theService is "SMS" and theType is SMS then return contents of theAccount
					if theService is "iMessage" and theType is iMessage then return contents of theAccount
				end if
			end try
		end repeat
	end tell
	error number -1728
end enabledAccount
