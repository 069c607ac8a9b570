package window

var englishPanes = Panes{
	Sensitive: []string{
		"Privacy & Security", "Security & Privacy", "Passwords", "AutoFill & Passwords",
		"Users & Groups", "Touch ID & Password", "Login Password", "Lock Screen",
		"Wallet & Apple Pay", "Apple Account", "Apple ID", "iCloud", "Family", "Family Sharing",
		"Internet Accounts", "Game Center", "Screen Time", "Sharing", "Login Items",
		"Login Items & Extensions", "Network", "Wi-Fi", "VPN",
	},
	Ordinary: []string{
		"Accessibility", "Appearance", "Apple Intelligence & Siri", "Siri", "Battery", "Energy",
		"Bluetooth", "Control Center", "Menu Bar", "Desktop & Dock", "Displays", "Focus",
		"Notifications", "Sound", "Spotlight", "Wallpaper", "Screen Saver", "Keyboard", "Mouse",
		"Trackpad", "Printers & Scanners", "Game Controllers",
	},
	General: []string{"General"},
	GeneralPages: []string{
		"About", "Software Update", "Storage", "AirDrop & Continuity", "AirDrop & Handoff",
		"Language & Region", "Date & Time", "Time Machine", "Transfer or Reset", "Startup Disk",
		"Device Management", "AppleCare & Warranty",
	},
	PrivacyPages: []string{
		"Full Disk Access", "Location Services", "FileVault", "Accessibility",
		"Screen & System Audio Recording", "Screen Recording", "Input Monitoring", "Files & Folders",
		"Automation", "Developer Tools", "Camera", "Microphone", "Contacts", "Calendars",
		"Reminders", "Photos", "Bluetooth", "App Management", "Analytics & Improvements",
		"Apple Advertising", "Lockdown Mode", "Media & Apple Music", "Speech Recognition",
		"Passkeys Access for Web Browsers", "Local Network", "Remote Desktop", "Focus", "Home",
		"HomeKit", "Motion & Fitness", "Sensitive Content Warning", "Paste from Other Apps",
		"App Data", "Extensions",
	},
}
