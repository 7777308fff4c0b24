"""Who is who: ids, matching, rosters, signing in, and privacy."""
