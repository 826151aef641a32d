PLUGIN = launcher-container
CFLAGS = -O2 -Wall -Wextra
CPPFLAGS = -D_GNU_SOURCE
FOLDER = $(DESTDIR)$(shell pkg-config --variable=plugindir keel-plugin-api)

$(PLUGIN).so: container.c
	$(CC) $(CPPFLAGS) $(CFLAGS) -shared -fPIC $(shell pkg-config --cflags keel-plugin-api) -o $@ $<

install: $(PLUGIN).so
	install -D -m 644 -t "$(FOLDER)" $(PLUGIN).so $(PLUGIN).ini
