#!/usr/bin/env node
require("../dist/app/start.cjs");
