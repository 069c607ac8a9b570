-- Arguments:
--   1    the account: "iMessage", "SMS", or "none" if only a loaded chat will do
--   2    the path of a private file, whose fields are:
--     1    the person's address
--     2    the text, which may be empty
--     3    how many chats follow
--     then the GUID of each chat to try, and then the path of each file
--
-- Every error is raised again under fixed words. They tell the caller how far
-- the script got, and keep the recipient and the text out of stderr.
on run argv
	try
		set theFields to readFields(item 2 of argv)
		set lastChat to 3 + ((item 3 of theFields) as integer)
		set theText to item 2 of theFields
		set theParts to {}
		if (length of theText) > 0 then set end of theParts to theText
		repeat with i from (lastChat + 1) to (count of theFields)
			set end of theParts to ((POSIX file (item i of theFields)) as alias)
		end repeat

		set theTarget to missing value
		repeat with i from 4 to lastChat
			if theTarget is missing value then set theTarget to loadedChat(item i of theFields)
		end repeat
		if theTarget is missing value then set theTarget to findPerson(item 1 of argv, item 1 of theFields)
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

-- Each field is UTF-8, and comes after its length in bytes, as 8 digits.
on readFields(thePath)
	set theFile to (POSIX file thePath) as alias
	set lastByte to (get eof theFile)
	set theFields to {}
	set nextByte to 1
	repeat while nextByte < lastByte
		set byteCount to (read theFile from nextByte for 8 as «class utf8») as integer
		set nextByte to nextByte + 8
		set theField to ""
		-- Reading nothing can be an error.
		if byteCount > 0 then set theField to (read theFile from nextByte for byteCount as «class utf8»)
		set end of theFields to theField
		set nextByte to nextByte + byteCount
	end repeat
	return theFields
end readFields

-- A script sees only the chats that Messages has loaded.
on loadedChat(theGUID)
	tell application "Messages"
		if exists chat id theGUID then return chat id theGUID
	end tell
	return missing value
end loadedChat

on findPerson(theService, theAddress)
	if theService is "none" then error number -1728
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
