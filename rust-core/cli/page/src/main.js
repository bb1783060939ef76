// A report has its data in the page. Without any, the page asks its server.

import { byId } from "#dom";
import { LivePage } from "#live";
import { showReport } from "#report";

/** @type {ReportData | null} */
const data = JSON.parse(byId("data").textContent ?? "null");
if (data) showReport(data);
else new LivePage().start();
