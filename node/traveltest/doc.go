// Package traveltest tests bundles, moves and the standby between real nodes.
package traveltest
