/** Jobs that travel to a cluster in a jar. They know nothing of Erebus or of the tests. */
package dev.erebus.tests.cluster.job;
