document.title = "Pi";
